"""The commands and code of the README and the manual, as they are written but for the port."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.harness import PATIENCE, eventually
from tests.service.postgres import free_port

ROOT = Path(__file__).parents[1]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def clone(folder):
    """Lay out a checkout whose virtual environment is the one that runs the tests."""
    for name in ("Makefile", "examples", "pyproject.toml", "requirements.txt"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "models").mkdir()
    (folder / ".venv").mkdir()
    (folder / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (folder / ".venv/run.stamp").touch()


@pytest.mark.skipif(sys.platform != "linux", reason="The README gives the key's path on Linux.")
def test_the_readme_and_then_the_manual_work_as_they_are_written(tmp_path):
    clone(tmp_path)
    port = str(free_port())
    readme, api, client = (
        (ROOT / page).read_text().replace("8000", port)
        for page in ("README.md", "docs/api.md", "docs/client.md")
    )
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PORT": port}
    environment["PALMARY_URL"] = f"http://localhost:{port}"
    shell = {"cwd": tmp_path, "env": environment, "text": True}

    lines = "".join(blocks(readme, "console")).splitlines()
    script = [line[2:] for line in lines if line.startswith("$ ")]
    expected = [line for line in lines if not line.startswith("$ ")]
    (tmp_path / "example.py").write_text("".join(blocks(readme, "python")))
    # curl ends its output without a line break.
    script.append("echo; python example.py")
    expected.append("ana")

    # A reader goes on to the manual, with the same service and terminal.
    script += [f"{line} -s; echo" for line in blocks(api, "sh")[0].replace("\\\n", "").splitlines()]
    expected += ['{"subject":"ana","hand":"right",...', '..."match":{"subject":"ana",...']
    (tmp_path / "manual.py").write_text("".join(blocks(client, "python")))
    script += ["python manual.py", *blocks(client, "sh")]
    expected += ["ana ...", "True", "False", "Enrolled already, as ['ana']"]
    expected += ["Enrolled ana...", "Match: ana...", '..."decision":"match"...']

    output = tmp_path / "output"
    serve = blocks(readme, "sh")[0].splitlines()[0].split()
    with output.open("w") as file, subprocess.Popen(serve, stdout=file, **shell) as server:
        try:
            eventually(lambda: server.poll() is not None or "/identify" in output.read_text())
            command = ["bash", "-c", "\n".join(script)]
            done = subprocess.run(command, capture_output=True, timeout=PATIENCE, **shell)
        finally:
            server.terminate()

    assert done.stderr == ""
    for printed, written in zip(done.stdout.splitlines(), expected, strict=True):
        assert re.fullmatch(".*".join(map(re.escape, written.split("..."))), printed)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_between_the_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_evaluation_recipe_leaves_a_probe_and_installs_no_package_of_our_name():
    page = (ROOT / "docs/evaluation.md").read_text()
    shots = {"three": 3, "four": 4, "five": 5}[re.search(r"at least (\w+) times", page)[1]]
    assert shots > int(re.search(r"--enrol (\d+)", page)[1])
    assert not re.search(r"pip install\W+palmary", page)


def test_the_manuals_backups_are_ignored_by_git():
    names = re.findall(r"palmary backup (\S+?)`?\.?\s", (ROOT / "docs/deployment.md").read_text())
    patterns = (ROOT / ".gitignore").read_text().split()
    assert {any(map(Path(name).match, patterns)) for name in names} == {True}
