import signal

import pytest

from palmary.storage.resealing import SEALED_TABLES
from tests.service.harness import ok, patched, problem

KILL = "import os, signal\ndef die(*_): os.kill(os.getpid(), signal.SIGKILL)\n"
INTERRUPTIONS = {
    "before the first write": "from palmary.storage import resealing\nresealing.set_keyring = die",
    "halfway": "from palmary.storage import resealing as r\nreseal = r.reseal\n"
    "r.reseal = lambda tx, t, after: die() if t.name == 'images' else reseal(tx, t, after)",
    "before the files move": "from palmary.services import rotation\nrotation.now = die",
}


def populate(api):
    ok(api.enrol("ana", 1, headers={"idempotency-key": "1"}, metadata='{"a": 1}'), 201)
    api.retrain()


def check(api):
    assert api.who(1) == "ana"
    assert ok(api("GET", "/v1/admin/export/ana"))["metadata"] == {"a": 1}


def data_keys(deployment):
    """Return the label of each data key that a stored value is sealed under."""
    columns = [column for table in SEALED_TABLES for column in table.c if column.info]
    found = [deployment.sql(f"SELECT {column.name} FROM {column.table}") for column in columns]
    assert all(found)
    return {value[:4] for rows in found for (value,) in rows}


@pytest.mark.parametrize("moment", INTERRUPTIONS)
def test_rotation_survives_being_killed(sqlite, moment):
    server = sqlite.serve()
    populate(server.api)
    old_secret, old_keys = (sqlite.data / "secret.key").read_text(), data_keys(sqlite)

    dying = patched(KILL + INTERRUPTIONS[moment])
    sqlite.run("rotate-secret", command=dying, status=-signal.SIGKILL)
    check(server.api)
    server.stop()
    api = sqlite.serve().api
    check(api)

    sqlite.invoke("rotate-secret")
    check(api)
    assert len(data_keys(sqlite)) == 1
    assert data_keys(sqlite).isdisjoint(old_keys)
    assert [file.read_text() for file in sqlite.data.glob("secret.key.*")] == [old_secret]
    sqlite.invoke("migrate", status=1, PALMARY_SECRET_KEY=old_secret)


def test_replica_that_has_both_keys_serves_through_a_rotation_and_another_stops(postgresql):
    both = {"PALMARY_NEW_SECRET_KEY": "the new secret"}
    prepared, unprepared = postgresql.serve(**both).api, postgresql.serve().api
    populate(prepared)
    assert "PALMARY_NEW_SECRET_KEY" in postgresql.invoke("rotate-secret", status=1).stderr
    postgresql.invoke("rotate-secret", **both)
    check(prepared)
    assert "secret key" in problem(unprepared.identify(1), 503, "unavailable")["detail"]
    check(postgresql.serve(PALMARY_SECRET_KEY="the new secret").api)
