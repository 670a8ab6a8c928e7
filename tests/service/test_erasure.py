import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from palmary.storage import tables
from tests.service.harness import eventually, ok, patched, problem

NAME = "Ana-Secret"
PERSONAL = ("subjects", "samples", "images", "templates", "replies")
NO_SWEEP = patched("from palmary.services import erasure; erasure.erase_expired = lambda _: None")


def enrol_in_full(api):
    once = {"idempotency-key": f"enrol-{NAME}"}
    ok(api.enrol(NAME, 1, (0, 1), headers=once, metadata='{"ward": "Oncology"}'), 201)


def everything(deployment):
    return str([deployment.sql(f"SELECT * FROM {name}") for name in tables.metadata.tables])


def sealed_values(deployment):
    """Return a piece of each encrypted value about a subject."""
    columns = [c for name in PERSONAL for c in tables.metadata.tables[name].c if c.info]
    found = [deployment.sql(f"SELECT {column.name} FROM {column.table}") for column in columns]
    return [value[4:28] for rows in found for (value,) in rows]


def on_disk(deployment, pieces):
    contents = b"".join(file.read_bytes() for file in deployment.data.iterdir())
    return [piece for piece in pieces if piece in contents]


def test_nothing_personal_is_readable_in_the_tables_or_the_log_and_erasure_empties_them(deployment):
    server = deployment.serve()
    api = server.api
    enrol_in_full(api)
    ok(api.verify(NAME, 1))
    assert api.names(q=NAME) == [NAME]
    problem(api("PUT", f"/v1/subjects/{NAME}"), 405, "method-not-allowed")
    problem(api("GET", f"/v2/{NAME}"), 404, "not-found")
    pseudonym = ok(api("GET", f"/v1/admin/export/{NAME}"))["pseudonym"]
    stored = everything(deployment)
    assert pseudonym in stored
    assert not any(text in stored for text in (NAME, "Oncology", "IHDR"))

    ok(api.subject("DELETE", NAME), 204)
    assert [deployment.count(table) for table in PERSONAL] == [0] * len(PERSONAL)
    assert api.who(1) is None
    told = api("GET", "/metrics").text + server.errors.read_text()
    assert "/v1/subjects/{id}" in told
    assert NAME not in told
    assert api.key not in told


def test_erased_rows_leave_the_sqlite_files(sqlite):
    api = sqlite.serve().api
    enrol_in_full(api)
    pieces = sealed_values(sqlite)
    assert on_disk(sqlite, pieces) == pieces
    ok(api.enrol("bo", 2), 201)
    ok(api.subject("DELETE", NAME), 204)
    assert on_disk(sqlite, pieces) == []


def test_files_are_cleared_once_a_long_reader_has_gone(sqlite):
    api = sqlite.serve().api
    enrol_in_full(api)
    pieces = sealed_values(sqlite)
    with closing(sqlite3.connect(sqlite.data / "palmary.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM subjects")
        ok(api.subject("DELETE", NAME), 204)
    eventually(lambda: on_disk(sqlite, pieces) == [])


def test_erasure_has_the_model_replaced(api):
    ok(api.enrol("ana", 1), 201)
    before = api.retrain()["white"]["version"]
    ok(api.subject("DELETE", "ana"), 204)
    eventually(lambda: api.models()["white"]["version"] > before)


def test_expiry_holds_at_once_even_before_the_rows_are_swept(deployment):
    api = deployment.serve(NO_SWEEP).api
    enrol_in_full(api)
    ok(api.enrol("bo", 2), 201)
    moment = datetime.now(UTC) + timedelta(seconds=1)
    ok(api.subject("PATCH", NAME, json={"expires_at": moment.isoformat()}))
    time.sleep(max(0, moment.timestamp() - time.time()))
    assert [api.who(1), api.who(2), *api.names()] == [None, "bo", "bo"]
    problem(api.subject("GET", NAME), 404, "not-found")
    problem(api.verify(NAME, 1), 404, "not-found")
    assert deployment.count("subjects") == 2

    ok(api.enrol(NAME, 3, headers={"idempotency-key": f"enrol-{NAME}"}), 201)
    reborn = ok(api.subject("GET", NAME))
    assert (reborn["metadata"], reborn["expires_at"], len(reborn["samples"])) == ({}, None, 1)


def test_expired_subject_is_erased_unasked(server, api):
    ok(api.enrol("ana", 1), 201)
    id = ok(api.subject("PATCH", "ana", json={"expires_at": "2020-01-01T00:00:00Z"}))["pseudonym"]
    eventually(lambda: not server.deployment.sql("SELECT 1 FROM subjects WHERE id = :id", id=id))
    last = ok(api("GET", "/v1/admin/audit", {"pseudonym": id}))["items"][0]
    assert (last["actor"], last["action"]) == ("expiry", "subject.erased")
