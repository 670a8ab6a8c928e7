import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from palmary import Client, Fault, PalmaryError
from palmary.client import management
from palmary_models.synthetic.palms import synthetic_roi
from tests.service.harness import png


def failure(call, *arguments, **options):
    with pytest.raises(PalmaryError) as caught:
        call(*arguments, **options)
    return caught.value


def test_an_enrolled_palm_is_named_and_a_stranger_is_not(client, palm_file):
    stored = client.enrol("ana", red=[str(palm_file(1, s, "red")) for s in (0, 1)], hand="left")
    assert [sample.band for sample in stored.samples] == ["red", "red"]
    found = client.identify(red=palm_file(1, 2, "red"), top=1)
    assert (found.match.subject, found.match.hand, len(found.candidates)) == ("ana", "left", 1)
    assert client.verify("ana", red=palm_file(1, 2, "red")).decision == "match"
    assert client.verify("ana", red=palm_file(2, 0, "red")).match is None
    assert client.identify(red=palm_file(2, 0, "red")).decision == "no_match"


def test_every_way_to_hold_an_image_gives_the_same_crop(client, palm_file):
    path, pixels = palm_file(1), synthetic_roi(1)
    palette = Image.fromarray(255 - pixels).convert("P")
    palette.putpalette([255 - level for level in range(256) for _ in "RGB"])
    forms = [
        str(path),
        png(1),
        bytearray(png(1)),
        io.BytesIO(png(1)),
        pixels,
        np.asfortranarray(pixels)[..., None],
        np.dstack([pixels] * 3),
        np.dstack([pixels] * 3 + [np.full_like(pixels, 255)]),
        pixels / 255,
        pixels.astype(np.uint16) * 257,
        Image.fromarray(pixels),
        palette,
    ]
    expected = client.inspect(path).images[0].crop
    assert [client.inspect(form).images[0].crop == expected for form in forms] == [True] * 12
    assert len(client.inspect(iter([path, pixels])).images) == 2


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("missing.png", "'missing.png': No such file"),
        ("QUJD" * 5000, "so long a path"),
        (np.zeros((5, 128, 128)), "as a list"),
        (io.StringIO("text"), "binary mode"),
        (7, "type int"),
        (b"", "empty"),
        (None, "Send an image"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_image_gets_an_error_that_names_the_cause(client, image, cause):
    assert cause in str(failure(client.enrol, "ana", image))
    assert not list(client.subjects())


def test_an_error_carries_the_problem_document(client, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    error = failure(client.identify, nir=tmp_path / "notes.png")
    assert (error.fault, error.problem.status) == (Fault.IMAGE_REFUSED, 422)
    assert (error.problem.errors[0].field, error.problem.errors[0].file) == ("nir", "notes.png")
    assert error.request_id
    assert pickle.loads(pickle.dumps(error)).problem == error.problem


def test_a_misspelt_band_is_not_dropped_in_silence(client):
    with pytest.raises(TypeError, match="'rde'"):
        client.identify(png(1), rde=png(1))


@pytest.mark.parametrize("name", ["a/../b", "50% ?#&+", "Zoë 张", " x ", "...", "%2F"])
def test_any_id_reaches_its_own_subject(client, name):
    client.enrol(name, png(1))
    assert client.subject(name).subject == client.export(name).subject == name
    assert failure(client.erase_subject, "..").fault is Fault.NOT_FOUND
    client.erase_subject(name)
    assert failure(client.subject, name).fault is Fault.NOT_FOUND


def test_subjects_are_listed_edited_merged_and_erased(client, monkeypatch):
    monkeypatch.setattr(management, "_PAGE", 2)
    when = datetime(2099, 1, 31, 12, tzinfo=UTC)
    client.enrol("ana", png(1), hand="left", metadata={"since": when}, expires_at=when)
    client.enrol("ana 2", png(2), hand="right", device="door")
    sample = client.enrol("ben", png(3)).samples[0]
    assert [each.subject for each in client.subjects()] == ["ana", "ana 2", "ben"]
    assert [each.subject for each in client.subjects("AN", device="door")] == ["ana 2"]
    assert client.subject("ana").expires_at == when
    edited = client.edit_subject("ana", expires_at=None)
    assert (edited.expires_at, edited.metadata) == (None, {"since": "2099-01-31T12:00:00Z"})
    assert len(client.merge("ana 2", "ana").palms) == 2
    client.erase_sample(sample.id)
    assert client.rename_subject("ben", "bo").samples == []
    assert [entry.action for entry in client.audit()].count("palm.enrolled") == 3


def test_galleries_models_and_keys_are_managed(sqlite_server, client):
    assert client.ready().status == "ok"
    client.create_gallery("staff")
    assert client.edit_gallery("staff", fpir=1e-6).fpir == 1e-6
    client.enrol("ana", png(1), gallery="staff")
    assert client.retrain(wait=True, gallery="staff").bands["white"].state == "ready"
    assert client.models().bands == {}
    made = client.create_key("door", ["identify"], galleries=["staff"])
    with Client(sqlite_server.url + "/", key=made.key + "\n", gallery="staff") as door:
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(door.identify, [png(1, 1)] * 8))
        assert {reply.match.subject for reply in replies} == {"ana"}
        assert failure(door.api_keys).fault is Fault.FORBIDDEN
        client.revoke_key(made.id)
        assert failure(door.identify, png(1)).fault is Fault.UNAUTHORISED
    assert next(key for key in client.api_keys() if key.id == made.id).revoked_at
    client.erase_gallery("staff")
    assert "staff" not in [gallery.name for gallery in client.galleries()]


def test_the_client_loads_nothing_heavy():
    code = "import sys, palmary; palmary.Client(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "httpx" in loaded
    assert not {"numba", "sklearn", "fastapi", "numpy", "sqlalchemy", "cv2"} & set(loaded)


def test_a_decision_is_true_only_for_a_match(client):
    client.enrol("ana", png(1))
    replies = [client.verify("ana", png(1, 1)), client.verify("ana", png(2))]
    client.enrol("twin", png(1), allow_duplicate=True)
    replies.append(client.identify(png(1, 1)))
    truth = {reply.decision: bool(reply) for reply in replies}
    assert truth == {"match": True, "no_match": False, "ambiguous": False}


def test_a_client_without_a_key_is_told_to_pass_one(sqlite_server):
    with Client(sqlite_server.url) as keyless:
        assert keyless.ready().status == "ok"
        error = failure(keyless.identify, png(1))
    assert (error.fault, "key=" in str(error)) == (Fault.UNAUTHORISED, True)


def test_a_refused_connection_says_how_to_start_or_find_the_service(closed_url):
    with Client(closed_url, "key", retries=0) as client:
        message = str(failure(client.ready))
    assert "make run" in message
    assert "PALMARY_URL" in message
