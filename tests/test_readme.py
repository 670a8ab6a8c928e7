"""The README's commands and code, as they are written but for the port."""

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
def test_the_readme_works_as_it_is_written(tmp_path):
    clone(tmp_path)
    port = str(free_port())
    readme = (ROOT / "README.md").read_text().replace("8000", port)
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PORT": port}
    environment["PALMARY_URL"] = f"http://localhost:{port}"
    shell = {"cwd": tmp_path, "env": environment, "text": True}

    lines = "".join(blocks(readme, "console")).splitlines()
    script = [line[2:] for line in lines if line.startswith("$ ")]
    expected = [line for line in lines if not line.startswith("$ ")]
    (tmp_path / "example.py").write_text("".join(blocks(readme, "python")))
    # curl ends its output without a line break.
    script.append(f"echo; {sys.executable} example.py")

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
    for printed, written in zip(done.stdout.splitlines(), [*expected, "ana"], strict=True):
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
