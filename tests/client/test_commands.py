import json
from functools import partial

import pytest

from tests.service.harness import png


@pytest.fixture
def run(sqlite_server, gallery):
    where = {"PALMARY_URL": sqlite_server.url, "PALMARY_GALLERY": gallery}
    return partial(sqlite_server.deployment.invoke, **where)


def test_exit_codes_tell_a_match_no_match_an_error_and_doubt_apart(run, palm_file):
    enrolled = run("enrol", "ana", palm_file(1, 0), palm_file(1, 1), "--hand", "left")
    assert enrolled.stdout == "Enrolled ana (left hand): 2 images\n"
    assert run("identify", palm_file(1, 2)).stdout.startswith("Match: ana (left hand), score")
    assert run("verify", "ana", "-", input=png(1, 2)).stdout.startswith("Match: ana")
    assert run("identify", palm_file(2), status=1).stdout.startswith("No match")
    run("verify", "ana", palm_file(2), status=1)
    assert "No palm is enrolled" in run("verify", "ben", palm_file(2), status=2).stderr
    run("enrol", "twin", palm_file(1, 0), palm_file(1, 1), "--allow-duplicate")
    assert "2. " in run("identify", palm_file(1, 2), "--top", 2, status=3).stdout


def test_json_is_the_reply_or_the_problem(run, palm_file, client):
    bands = "--red", palm_file(1, 0, "red"), "--nir", palm_file(1, 0, "nir")
    stored = json.loads(run("enrol", "ana", *bands, "--metadata", '{"a": 1}', "--json").stdout)
    assert {sample["band"] for sample in stored["samples"]} == {"red", "nir"}
    assert client.subject("ana").metadata == {"a": 1}
    found = run("identify", "--band", "red", palm_file(1, 1, "red"), "--json")
    assert json.loads(found.stdout)["match"]["subject"] == "ana"
    refused = run("identify", palm_file(1), "--json", status=2)
    assert json.loads(refused.stdout)["type"] == "urn:palmary:problem:band-not-enrolled"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["identify"], "at least one image"),
        (["identify", "gone.png"], "Cannot read 'gone.png'"),
        (["identify", "--red", "a.png", "b.png"], "band of every file"),
        (["enrol", "ana", "a.png", "--metadata", "[1"], "JSON object"),
        (["identify", "-", "--key", "wrong"], "unknown"),
    ],
)
def test_a_mistake_is_named(run, arguments, cause):
    assert cause in run(*arguments, status=2, input=png(1)).stderr


def test_the_local_admin_key_is_not_sent_to_another_machine(run, monkeypatch):
    monkeypatch.setattr("httpx.Client.send", lambda *_: pytest.fail("a request was made"))
    done = run("identify", "-", status=2, input=png(1), PALMARY_URL="https://palms.invalid")
    assert "PALMARY_KEY" in done.stderr


def test_the_installed_command_finds_the_local_key_by_itself(sqlite_server, gallery, palm_file):
    where = {"PALMARY_URL": sqlite_server.url, "PALMARY_GALLERY": gallery}
    sqlite_server.deployment.run("enrol", "ana", palm_file(1), **where)
    assert "ana" in sqlite_server.deployment.run("identify", palm_file(1, 1), **where).stdout
