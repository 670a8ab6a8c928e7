import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from palmary_models.matching.model import FEWEST_PALMS
from tests.service.harness import Deployment, ok, problem


def picture(api):
    """Return what must be the same after a move: the subjects, and the decisions."""
    subjects = [ok(api.subject("GET", name)) for name in api.names()]
    decisions = [ok(api.identify(palm, top=3)) | {"id": None} for palm in (0, 1, 2, 998, 999)]
    return subjects, decisions


def test_backup_moves_to_postgresql_and_back_with_the_same_decisions(sqlite, postgresql, tmp_path):
    api = sqlite.serve().api.new_gallery(fpir=0.001)
    for palm in range(FEWEST_PALMS + 3):
        ok(api.enrol(f"Zoë/{palm}", palm, (0, 1), metadata='{"ward": "Oncology"}'), 201)
    door, _ = api.new_key("identify", galleries=[api.gallery])
    api.retrain()
    expected = picture(api)

    there, back = tmp_path / "there.backup", tmp_path / "back.backup"
    assert "secret.key" in sqlite.invoke("backup", there).stdout
    assert b"Oncology" not in there.read_bytes()
    told = postgresql.invoke(
        "restore", there, "--secret-key-file", sqlite.data / "secret.key"
    ).stdout
    assert "Redo any erasure" in told
    assert picture(replace(postgresql.serve().api, gallery=api.gallery)) == expected

    postgresql.invoke("backup", back)
    secret = {"PALMARY_SECRET_KEY": postgresql.settings["PALMARY_SECRET_KEY"]}
    with Deployment(tmp_path / "home", secret) as home:
        home.invoke("restore", back)
        returned = replace(home.serve().api, gallery=api.gallery)
        assert picture(returned) == expected
        assert replace(door, http=returned.http).who(1) == "Zoë/1"
        assert ok(returned("GET", "/v1/admin/audit")) == ok(api("GET", "/v1/admin/audit"))


def test_restore_under_a_running_server_repeats_erasures_and_revocations(deployment, tmp_path):
    api, file = deployment.serve().api, tmp_path / "backup"
    for palm, name in enumerate(["kept", "erased", "merged", "trimmed"]):
        sample = ok(api.enrol(name, palm, (0, 1), hand=["left", "right"][palm // 2]), 201)
    closed = api.new_gallery()
    ok(closed.enrol("visitor", 1), 201)
    door, key = api.new_key("identify")
    deployment.invoke("backup", file)

    ok(api("POST", "/v1/merge", json={"source": "merged", "target": "erased"}))
    ok(api.subject("DELETE", "erased"), 204)
    ok(api("DELETE", f"/v1/samples/{sample['samples'][0]['id']}"), 204)
    ok(api("DELETE", f"/v1/admin/galleries/{closed.gallery}"), 204)
    ok(api("DELETE", f"/v1/admin/keys/{key}"), 204)
    ok(api.enrol("later", 4), 201)
    assert "--replace" in deployment.invoke("restore", file, status=1).stderr
    assert api.who(4) == "later"

    for _ in range(2):
        assert "subjects 3" in deployment.invoke("restore", file, "--replace").stdout
        assert [api.who(palm) for palm in range(5)] == ["kept", None, None, "trimmed", None]
        assert api.names() == ["kept", "trimmed"]
        assert ok(api.subject("GET", "trimmed"))["samples"] == sample["samples"][1:]
        problem(closed.identify(1), 404, "not-found")
        problem(door.identify(0), 401, "unauthorised")


def test_backup_taken_amid_writes_holds_whole_enrolments(deployment, tmp_path):
    api, file, done = deployment.serve().api, tmp_path / "backup", threading.Event()

    def write():
        for palm in count():
            ok(api.enrol(str(palm), palm, (0, 1)), 201)
            if done.is_set():
                return

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            deployment.run("backup", file)
        finally:
            done.set()
    writer.result()
    secret = deployment.settings.get("PALMARY_SECRET_KEY") or (
        (deployment.data / "secret.key").read_text()
    )
    with Deployment(tmp_path / "copy", {"PALMARY_SECRET_KEY": secret}) as copy:
        copy.run("restore", file)
        enrolments = len(copy.sql("SELECT 1 FROM audit WHERE action = 'palm.enrolled'"))
        assert 0 < enrolments == copy.count("subjects") == copy.count("templates") / 2


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("source")) as source:
        ok(source.serve().api.enrol("ana", 1), 201)
        source.invoke("backup", source.folder / "backup")
    return source


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], "damaged"),
        (lambda data: data.replace(b'"created_at":"2', b'"created_at":"3', 1), "damaged"),
        (lambda data: data.replace(b'"format":1', b'"format":99', 1), "newer release"),
        (lambda data: b"", "not a Palmary backup"),
    ],
    ids=["cut", "flipped", "redated", "newer", "empty"],
)
def test_spoilt_backup_is_refused_before_anything_is_changed(backed_up, sqlite, spoil, cause):
    file = sqlite.folder / "spoilt"
    file.write_bytes(spoil((backed_up.folder / "backup").read_bytes()))
    key = backed_up.data / "secret.key"
    assert cause in sqlite.invoke("restore", file, "--secret-key-file", key, status=1).stderr
    assert not sqlite.data.exists()


def test_restore_asks_for_the_secret_key_and_takes_it_from_the_data_folder(backed_up, sqlite):
    assert "secret key" in sqlite.invoke("restore", backed_up.folder / "backup", status=1).stderr
    sqlite.data.mkdir()
    shutil.copy(backed_up.data / "secret.key", sqlite.data)
    sqlite.invoke("restore", backed_up.folder / "backup")
    assert sqlite.count("subjects") == 1


def test_backup_to_a_link_renews_the_file_behind_it(backed_up, tmp_path):
    link, target = tmp_path / "link", tmp_path / "on another disk"
    earlier = (backed_up.folder / "backup").read_bytes()
    target.write_bytes(earlier)
    link.symlink_to(target)
    backed_up.invoke("backup", link)
    assert link.is_symlink()
    assert target.read_bytes() != earlier


def test_backup_overwrites_no_other_file_and_invents_no_database(backed_up, sqlite):
    refused = backed_up.invoke("backup", backed_up.data / "secret.key", status=1)
    assert "not a backup" in refused.stderr
    os.mkfifo(pipe := sqlite.folder / "pipe")
    assert "not a backup" in backed_up.invoke("backup", pipe, status=1).stderr
    assert pipe.is_fifo()
    assert "no database" in sqlite.invoke("backup", sqlite.folder / "backup", status=1).stderr
