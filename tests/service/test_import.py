import json
import unicodedata

from tests.service.harness import ok, png


def lay_out(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_import_enrols_the_good_files_reports_the_rest_and_can_run_again(server, api, tmp_path):
    good = {"ana/1.png": png(1), "ana/2.png": png(1, 1), "José/1.png": png(2)}
    bad = {"ana/3.png": png(3), "José/2.png": png(2, 1)[:200], "zed/1.png": png(1, 2)}
    lay_out(tmp_path, good | bad)
    command = "import", tmp_path, "--gallery", api.gallery

    report = json.loads(server.deployment.invoke(*command, "--json", status=1).stdout)
    assert {each["file"]: each["reason"] for each in report["refused"]} == {
        "ana/3.png": "different_palms",
        "José/2.png": "truncated",
        "zed/1.png": "duplicate_palm",
    }
    assert [api.who(1), api.who(2), api.who(3), report["enrolled"]] == ["ana", "José", None, 3]

    lay_out(tmp_path, {"José/2.png": png(2, 1)})
    again = server.deployment.invoke(*command, status=1).stdout
    assert "1 enrolled, 3 enrolled before, 2 refused" in again
    assert [s["palms"][0]["bands"]["white"] for s in api.subjects()] == [2, 2]


def test_folders_of_like_names_lose_no_image_and_swap_no_name(server, api, tmp_path):
    decomposed = unicodedata.normalize("NFD", "José/2.png")
    hands = {"ana/left.png": png(1), "ana-left/1.png": png(2)}
    lay_out(tmp_path, hands | {"José/1.png": png(3), decomposed: png(3, 1)})
    server.deployment.invoke("import", tmp_path, "--gallery", api.gallery)
    assert [api.who(1), api.who(2)] == ["ana", "ana-left"]
    assert len(ok(api.subject("GET", "José"))["samples"]) == 2


def test_manifest_gives_hands_bands_and_captures(server, api, tmp_path):
    rows = [(f"{band}{shot}.png", band, shot) for band in ("red", "nir") for shot in range(20)]
    lay_out(tmp_path, {name: png(1, shot, band) for name, band, shot in rows})
    lines = [f"{name},ana,left,{band},{shot}\n" for name, band, shot in rows]
    (tmp_path / "list.csv").write_text("".join(["path,subject,hand,band,shot\n", *lines]))
    server.deployment.run("import", tmp_path / "list.csv", "--gallery", api.gallery)
    subject = ok(api.subject("GET", "ana"))
    assert subject["palms"] == [{"hand": "left", "bands": {"red": 20, "nir": 20}}]
    assert len({sample["capture"] for sample in subject["samples"]}) == 20


def test_missing_source_is_named(sqlite, tmp_path):
    assert "nowhere.csv" in sqlite.invoke("import", tmp_path / "nowhere.csv", status=1).stderr


def test_images_outside_subfolders_are_explained(sqlite, tmp_path):
    lay_out(tmp_path, {"photos/1.png": png(1)})
    message = sqlite.invoke("import", tmp_path / "photos", status=1).stderr
    assert "'1.png', are in no subfolder" in message


def test_unknown_gallery_is_answered_with_how_to_make_one(sqlite, tmp_path):
    message = sqlite.invoke("import", tmp_path, "--gallery", "staff", status=1).stderr
    assert "'staff'" in message
    assert "POST /v1/admin/galleries" in message
