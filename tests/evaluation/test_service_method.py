import csv

import numpy as np
import pytest

from palmary_models.evaluation import workers
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.imaging.roi import encode_png
from palmary_models.synthetic.hands import synthetic_hand_jpeg
from palmary_models.terms import Band

BLANK = encode_png(np.full((128, 128), 128, np.uint8))


def shots(palm, first=0, count=4):
    return [(palm, shot) for shot in range(first, first + count)]


@pytest.fixture
def troubled(palms):
    """Nine palms to enrol and three strangers, with one of each thing that can go wrong."""
    palms.fill(range(4))
    palms.add("p4", [*shots(4, count=3), BLANK])
    palms.add("p5", shots(0, first=4))  # p0 under another name
    palms.add("p6", [(6, 0), (99, 0), (6, 2), (6, 3)])  # two palms to enrol
    palms.add("p7", [BLANK, *shots(7, count=3)])
    palms.add("p8", [*shots(8, count=3), (1, 9)])  # a probe of p1
    return palms.fill([9, 10]).add("p11", shots(2, first=4))  # p2 as a stranger


def test_the_figures_are_those_that_the_api_gives(troubled, sqlite):
    api = sqlite.serve().api
    images = {}
    with troubled.manifest.open() as manifest:
        for row in csv.DictReader(manifest):
            data = (troubled.folder / row["path"]).read_bytes()
            images.setdefault(row["palm"], []).append(("white", data))
    gallery, strangers = list(images)[:9], list(images)[9:]

    def name(image):
        return (api("POST", "/v1/identify", files=[image]).json().get("match") or {}).get("subject")

    refused = [
        palm
        for palm in gallery
        if api("POST", "/v1/enrol", data={"subject": palm}, files=images[palm][:2]).is_error
    ]
    api.retrain()
    missed = [name(image) != palm for palm in gallery for image in images[palm][2:]]
    admitted = [name(image) is not None for palm in strangers for image in images[palm]]

    result = troubled.json("--strangers", 0.25)
    assert [each["palm"] for each in result["refusals"] if each["stage"] == "enrol"] == refused
    assert refused == ["p5", "p6", "p7"]
    assert (result["fnir"], result["fpir"]) == (np.mean(missed), np.mean(admitted))
    assert result["misses"] == {"palm not enrolled": 4, "wrong name": 3, "image refused": 1}


def test_wrong_labels_are_pointed_out_and_merging_mends_them(troubled):
    suspects = troubled.json("--strangers", 0.25)["suspected_label_errors"]
    assert [
        (each["kind"], each["palms"]) for each in suspects if each["kind"] != "wrong_label"
    ] == [
        ("same_palm", ["p0", "p5"]),
        ("same_palm", ["p2", "p11"]),
        ("mixed_palms", ["p6"]),
    ]
    merged = troubled.json("--strangers", 0.2, "--merge", "p0=p5", "--merge", "p11=p2")
    assert merged["fpir"] == 0
    assert "same_palm" not in [each["kind"] for each in merged["suspected_label_errors"]]


def test_one_misfiled_probe_is_pointed_out(palms):
    palms.fill(range(3)).add("p3", [*shots(3, count=3), (1, 0)])
    (suspect,) = palms.json()["suspected_label_errors"]
    assert (suspect["kind"], suspect["images"]) == ("wrong_label", ["15.png", "4.png"])


def test_fpir_sets_the_thresholds_of_searches_and_of_claims(palms):
    palms.fill(range(10), shots=2)
    result = palms.json("--fpir", 0.001, "--impostors", 1)
    searches, claims = result["identification"]["default"], result["verification"]["default"]
    assert (searches["threshold"], claims["threshold"]) == pytest.approx((40, 30), abs=0.01)
    assert (claims["false_rejects"]["rate"], claims["false_rejects"]["trials"]) == (0, 10)
    assert (claims["false_accepts"]["rate"], claims["false_accepts"]["trials"]) == (0, 10)


def test_fused_bands_find_what_one_band_misses(palms):
    palms.fill(range(3), band=Band.NIR)
    for palm in range(3):
        palms.add(f"p{palm}", [*shots(palm, count=3), (palm + 50, 0)], band=Band.RED)
    assert palms.json("--band", "red")["fnir"] == 0.5
    assert palms.json("--band", "red,nir")["fnir"] == 0


def test_whole_hands_are_measured_like_ready_crops(palms):
    for palm in range(3):
        palms.add(f"p{palm}", [synthetic_hand_jpeg(palm, shot) for shot in range(2)])
    result = palms.json("--strangers", 0.3)
    assert (result["fnir"], result["fpir"], result["fte"], result["fta"]) == (0, 0, 0, 0)


def test_a_set_that_cannot_be_enrolled_still_gets_its_report(palms):
    result = palms.fill(range(2)).json("--input", "hand", "--report", palms.folder / "report.html")
    assert (result["rank1"], result["fnir"], result["fte"], result["fta"]) == (0, 1, 1, 1)
    assert "no_hand" in (palms.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("forks", sorted({False, workers.FORKS}))
def test_the_number_of_workers_changes_nothing(troubled, monkeypatch, forks):
    monkeypatch.setattr(workers, "FORKS", forks)
    assert troubled.json("--strangers", 0.25, "--jobs", 3) == troubled.json("--strangers", 0.25)


def test_workers_keep_the_order_report_progress_and_pass_errors_on():
    seen = []
    crew = workers.Workers(2, lambda *step: seen.append(step))
    assert crew.map("Squaring", lambda n: n * n, range(500)) == [n * n for n in range(500)]
    assert (seen[0], seen[-1]) == (("Squaring", 0, 500), ("Squaring", 500, 500))

    def fail(n):
        if n == 300:
            raise EvaluationError("unreadable")

    with pytest.raises(EvaluationError, match="unreadable"):
        crew.map("Failing", fail, range(500))
