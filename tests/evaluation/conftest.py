import csv
import json

import pytest
from typer.testing import CliRunner

from palmary.cli.main import app
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band


class PalmSet:
    """Synthetic palms on disk. Labels are free, so that a test can get them wrong on purpose."""

    def __init__(self, folder):
        self.folder = folder
        self.manifest = folder / "manifest.csv"
        self._rows = []

    def add(self, label, files, session=1, band=Band.WHITE):
        """Each file is its bytes, or the (palm, shot) to draw."""
        for file in files:
            name = f"{len(self._rows)}.png"
            data = file if isinstance(file, bytes) else synthetic_png(*file, band)
            (self.folder / name).write_bytes(data)
            self._rows.append((name, label, band, session))
        with self.manifest.open("w", newline="", encoding="utf-8") as manifest:
            csv.writer(manifest).writerows([("path", "palm", "band", "session"), *self._rows])
        return self

    def fill(self, palms, shots=4, band=Band.WHITE, label="p{}".format):
        for palm in palms:
            self.add(label(palm), [(palm, shot) for shot in range(shots)], band=band)
        return self

    def run(self, *options):
        arguments = ["evaluate", str(self.manifest), "--jobs", "1", *map(str, options)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False, env={"COLUMNS": "200"})

    def json(self, *options):
        outcome = self.run("--json", *options)
        assert outcome.exit_code == 0, outcome.output
        return json.loads(outcome.stdout, parse_constant=pytest.fail)


@pytest.fixture
def palms(tmp_path):
    return PalmSet(tmp_path)
