import os
import re
import shlex
import stat
import sys
import tomllib
from html.parser import HTMLParser
from pathlib import Path

import pytest

from palmary_models.evaluation.selection import select
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band

LBP = ("--method", "block-lbp")


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in {"src", "href"}]

    def handle_data(self, data):
        self.text += data


def test_a_folder_gives_the_same_result_as_its_manifest(palms, tmp_path):
    listed = palms.fill(range(5)).json(*LBP, "--strangers", 0.4)
    palms.manifest = tmp_path / "folder"
    for palm in range(5):
        (folder := palms.manifest / f"p{palm}").mkdir(parents=True)
        for shot in range(4):
            (folder / f"{shot}.png").write_bytes(synthetic_png(palm, shot))
    assert palms.json(*LBP, "--strangers", 0.4) == listed
    assert listed["counts"] == {"palms": 5, "gallery": 3, "genuine_probes": 6, "stranger_probes": 8}


def test_an_unreadable_image_is_counted_not_dropped(palms):
    palms.fill(range(2)).add("x", [b"junk", (7, 1), (7, 2)]).add("y", [(8, 0), (8, 1), b""])
    result = palms.json(*LBP, "--enrol", 2, "--impostors", 1)
    assert result["misses"] == {"palm not enrolled": 1, "image refused": 1}
    assert (result["rank1"], result["fte"]) == (4 / 6, 1 / 4)
    assert result["verification"]["best"][0]["false_rejects"]["errors"] >= 2
    assert [(each["stage"], each["palm"]) for each in result["refusals"]] == [
        ("enrol", "x"),
        ("probe", "y"),
    ]


def test_a_researcher_s_class_runs_with_its_parameters(palms, monkeypatch):
    (palms.folder / "own_method.py").write_text(
        "from dataclasses import dataclass\n"
        "from palmary_models.evaluation.methods.interface import nearest_neighbour\n"
        "@dataclass\n"
        "class Pixels:\n"
        "    gain: float = 1.0\n"
        "    def describe(self, roi): return (roi.ravel() - roi.mean()) * self.gain\n"
        "    def enrol(self, palms): return nearest_neighbour(palms)\n"
    )
    monkeypatch.syspath_prepend(palms.folder)
    palms.fill(range(4))
    assert palms.json("--method", "own_method:Pixels")["rank1"] > 0.5
    assert palms.json("--method", "own_method:Pixels", "--set", "gain=0")["rank1"] == 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--band blue", "no blue images, only white"),
        ("--band uv", "'uv' is not blue"),
        ("--method sift", "no method 'sift'"),
        ("--method json:loads", "not a class with"),
        ("--method nowhere:Own", "PYTHONPATH"),
        ("--set blocks=4", "no --set"),
        ("--method haar --set blocks=4", "It has: subbands, distance"),
        ("--method haar --set subbands=LL", "CA to CCCD"),
        ("--method pcmlbp --set border=wrap", "border: .*'skip' or 'zeros'"),
        ("--strangers 40", "0.4 is 40%"),
        ("--fpir 0", "between 0 and 1"),
        ("--fpir nan", "between 0 and 1"),
        ("--merge p0", "needs an ="),
        ("--hand left", "hand column"),
        ("--study ahmed --enrol 3", "--enrol.*fixes this"),
        ("--repeats 2", "--study el-tarhouni"),
        ("--report nowhere/report.html", "not a folder"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(palms, options, message):
    outcome = palms.fill(range(2), shots=2).run("--json", *options.split())
    assert outcome.exit_code != 0
    assert outcome.stdout == ""
    assert re.search(message, outcome.stderr)


def test_a_report_without_its_libraries_gives_the_command_that_installs_them(palms, monkeypatch):
    monkeypatch.setattr("palmary.cli.evaluate.find_spec", lambda _: None)
    outcome = palms.run("--report", palms.folder / "report.html")
    assert outcome.exit_code == 2
    command = shlex.split(outcome.stderr.partition("Run: ")[2])
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extra = [re.match(r"\w+", line)[0] for line in project["optional-dependencies"]["report"]]
    assert command == [sys.executable, "-m", "pip", "install", *extra]


def test_several_bands_need_a_choice(palms):
    palms.fill(range(2), band=Band.RED).fill(range(2), band=Band.NIR)
    assert "red, nir. Choose with --band" in palms.run().stderr
    assert "Only the method palmary fuses" in palms.run(*LBP, "--band", "all").stderr
    assert palms.json(*LBP, "--band", "NIR")["bands"] == ["nir"]


def test_unmarked_images_take_the_band_asked_for_unless_others_have_it(tmp_path):
    (tmp_path / "ana").mkdir()
    for name in ("1.png", "1_nir.png"):
        (tmp_path / "ana" / name).touch()
    assert [entry.name for entry in select(tmp_path, [Band.NIR])] == ["ana/1_nir.png"]
    assert [entry.name for entry in select(tmp_path, [Band.RED])] == ["ana/1.png"]


def test_a_missing_file_is_named_with_its_row(palms):
    (palms.fill(range(2)).folder / "5.png").unlink()
    assert "row 7 ('5.png') is not a file" in palms.run().stderr


def test_the_report_never_replaces_the_manifest(palms):
    before = palms.fill(range(2)).manifest.read_bytes()
    assert palms.run(*LBP, "--report", palms.manifest).exit_code != 0
    assert palms.manifest.read_bytes() == before


def test_the_report_is_one_private_file_and_labels_stay_text(palms):
    label = "<script>[/bold]:smile:"
    palms.fill(range(4)).add(label, [(0, shot) for shot in range(4)])
    report = palms.folder / "report.html"
    outcome = palms.run(*LBP, "--strangers", 0.4, "--impostors", 2, "--report", report)
    page = Page(report)
    assert "script" not in page.tags
    assert label in page.text
    assert "Rank-1 errors" in outcome.stdout
    assert all(link.startswith("data:image/") for link in page.links)
    assert sum("svg" in link[:20] for link in page.links) == 5
    assert sum("png" in link[:20] for link in page.links) == 2 * (3 + 2)
    assert sys.platform == "win32" or stat.S_IMODE(report.stat().st_mode) == 0o600


def test_a_label_stays_text_in_the_terminal(palms):
    palms.fill(range(2)).add("[/bold]:smile:", [(9, 0), (9, 1), (0, 0), (0, 1)])
    assert "'p0=[/bold]:smile:'" in palms.run(*LBP).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
@pytest.mark.parametrize("name", [b"Zo\x1b", b"Zo\xeb"])
def test_a_folder_s_odd_name_neither_steers_the_terminal_nor_loses_the_result(palms, name):
    palms.manifest = palms.folder
    (folder := palms.folder / os.fsdecode(name)).mkdir()
    (folder / "1.png").write_bytes(synthetic_png(1))
    (folder / "2.png").touch()
    assert "Zo\ufffd/2.png: The file is empty" in palms.run(*LBP).stdout


def test_ahmed_s_study_keeps_hands_apart_and_quotes_the_thesis(palms):
    palms.fill(range(3), label="{}-left".format).fill(range(3), label="{}-right".format)
    report = palms.folder / "report.html"
    tables = palms.json("--study", "ahmed", "--report", report)["tables"]
    assert [len(table["rows"]) for table in tables] == [9, 4, 4, 3, 4, 4, 9, 1]
    assert tables[0]["rows"][0][1] == {"measured": None, "published": 74.0}
    # The right hands are copies of the left: in one gallery, half of the probes would miss.
    assert tables[6]["rows"][4] == [
        "8 x 8",
        {"measured": 100, "published": 82.97},
        {"measured": 100, "published": 83.40},
    ]
    assert "100.00 (82.97)" in Page(report).text


def test_el_tarhouni_s_study_measures_what_the_single_method_does(palms):
    for palm in range(5):
        palms.add(f"p{palm}", [(palm, shot) for shot in range(6)], 1, Band.RED)
        # One probe of each palm is of somebody else.
        palms.add(f"p{palm}", [(palm, 6), (palm, 7), (palm + 9, 0)], 2, Band.RED)
    report = palms.folder / "report.html"
    tables = palms.json("--study", "el-tarhouni", "--repeats", 1, "--report", report)["tables"]
    single = palms.json("--method", "pcmlbp", "--enrol", 3)["rank1"]
    assert tables[1]["rows"][1] == [
        "PCMLBP",
        {"measured": pytest.approx(100 * single), "published": 97.67},
    ]
    assert len(Page(report).links) == 7
