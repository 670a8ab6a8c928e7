import json
from functools import partial
from importlib.metadata import version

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


@pytest.mark.parametrize("host", ["palms.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_the_local_admin_key_is_not_sent_to_another_machine(run, monkeypatch, host):
    monkeypatch.setattr("httpx.Client.send", lambda *_: pytest.fail("a request was made"))
    done = run("identify", "-", status=2, input=png(1), PALMARY_URL=f"https://{host}")
    assert "PALMARY_KEY" in done.stderr


def test_the_installed_command_finds_the_local_key_by_itself(sqlite_server, gallery, palm_file):
    where = {"PALMARY_URL": sqlite_server.url, "PALMARY_GALLERY": gallery}
    sqlite_server.deployment.run("enrol", "ana", palm_file(1), **where)
    assert "ana" in sqlite_server.deployment.run("identify", palm_file(1, 1), **where).stdout


def test_the_local_admin_key_does_not_pass_through_a_proxy(run, closed_url):
    proxy = {"http_proxy": closed_url, "no_proxy": None, "NO_PROXY": None}
    run("identify", "-", status=1, input=png(1), **proxy)


@pytest.mark.parametrize("key", ["", " "])
def test_an_empty_key_does_not_become_the_admin_key(run, client, palm_file, key):
    enrol = partial(run, "enrol", "ana", palm_file(1), status=2)
    assert "key is empty" in enrol(PALMARY_KEY=key).stderr
    assert "key is empty" in enrol("--key", key).stderr
    assert not list(client.subjects())


def test_a_local_key_that_fails_is_named_by_its_file(run, tmp_path):
    (tmp_path / "admin.key").write_text("of another service")
    done = run("identify", "-", status=2, input=png(1), PALMARY_DATA_DIR=str(tmp_path))
    assert str(tmp_path / "admin.key") in done.stderr
    assert "of another service" not in done.stderr


def test_advice_names_options_that_the_command_has(run, client, palm_file):
    run("enrol", "ana", palm_file(1))
    assert "--allow-duplicate" in run("enrol", "bo", palm_file(1, 1), status=2).stderr
    assert "--hand" in run("enrol", "ana", palm_file(2), status=2).stderr
    key = client.create_key("door", ["identify"], galleries=["default"]).key
    assert "--gallery" in run("identify", palm_file(1), status=2, PALMARY_KEY=key).stderr


@pytest.mark.parametrize("search", [["identify"], ["verify", "ana"]])
def test_several_images_get_one_answer_as_the_help_says(run, palm_file, search):
    run("enrol", "ana", palm_file(1))
    (answer,) = run(*search, palm_file(2), palm_file(1, 1)).stdout.splitlines()
    assert answer.startswith("Match: ana")
    assert "if any one of them matches" in " ".join(run(search[0], "--help").stdout.split())


@pytest.mark.parametrize("command", [[], ["enrol"], ["import"], ["evaluate"]])
def test_help_has_a_short_option_and_shows_flags_without_a_value(sqlite, command):
    shown = sqlite.invoke(*command, "-h").stdout
    assert "Usage" in shown
    assert "<bool>" not in shown


def test_the_version_is_shown(sqlite):
    assert sqlite.invoke("--version").stdout == f"palmary {version('palmary')}\n"
