import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.service.formats.make import SECRET
from tests.service.harness import ok

each_release = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("formats/[0-9]*")), ids=lambda path: path.name
)


def check(api, release):
    door = replace(api, key=(release / "door.txt").read_text())
    probe = {"white": (release / "probe.png").read_bytes()}
    assert ok(door("POST", "/v1/identify", files=probe))["match"]["subject"] == "Zoë/1"
    assert api.names() == ["Zoë/1", "bo"]
    export = ok(api("GET", "/v1/admin/export/Zoë/1"))
    assert (export["metadata"], len(export["samples"])) == ({"floor": 3}, 2)
    assert api.retrain()["white"]["state"] == "ready"
    assert ok(door("POST", "/v1/identify", files=probe))["match"]["hand"] == "left"


@each_release
def test_database_of_each_release_opens(sqlite, release):
    sqlite.data.mkdir()
    shutil.copy(release / "database.sqlite", sqlite.data / "palmary.db")
    api = sqlite.serve(**SECRET).api
    probe = {"white": (release / "probe.png").read_bytes()}
    assert ok(api("POST", "/v1/identify", {"gallery": "trained"}, files=probe))["match"]
    check(api, release)


@each_release
def test_backup_of_each_release_restores(deployment, release):
    deployment.invoke("restore", release / "backup.palmary", **SECRET)
    check(deployment.serve(**SECRET).api, release)
