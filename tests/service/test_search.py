from base64 import b64decode

import numpy as np
import pytest

from palmary_models.imaging.roi import Roi, encode_png
from tests.service.harness import files, ok, problem


def test_empty_gallery_knows_nobody(api):
    reply = ok(api.identify(1, top=3))
    assert (reply["decision"], reply["match"], reply["candidates"]) == ("no_match", None, [])


@pytest.mark.parametrize("size", [1, 2, 12])
def test_each_palm_gets_its_name_and_a_stranger_none_before_and_after_training(api, size):
    for palm in range(size):
        ok(api.enrol(f"p{palm}", palm), 201)
    expected = [f"p{palm}" for palm in range(size)] + [None]
    assert [api.who(palm) for palm in range(size + 1)] == expected
    api.retrain()
    assert [api.who(palm) for palm in range(size + 1)] == expected


def test_candidates_are_listed_only_for_a_manager_who_asks(api):
    for palm in range(3):
        ok(api.enrol(f"p{palm}", palm), 201)
    assert ok(api.identify(1))["candidates"] == []
    reply = ok(api.identify(1, top=2))
    first, second = reply["candidates"]
    assert first["subject"] == "p1"
    assert first["score"] > reply["threshold"] > second["score"]
    assert set(first["bands"]["white"]) == {"score", "ensemble"}
    problem(api.new_key("identify")[0].identify(1, top=1), 403, "forbidden")


def test_only_an_admin_may_loosen_fpir(api):
    ok(api.enrol("ana", 1), 201)
    door, _ = api.new_key("identify")
    usual = ok(door.identify(1))["threshold"]
    assert ok(door.identify(1, fpir=1e-6))["threshold"] > usual
    problem(door.identify(1, fpir=0.01), 403, "forbidden")
    loose = ok(api.identify(1, fpir=0.01))["threshold"]
    assert loose < usual
    ok(api("PATCH", f"/v1/admin/galleries/{api.gallery}", json={"fpir": 0.01}))
    assert ok(door.identify(1))["threshold"] == loose


def test_band_that_nobody_enrolled_is_answered_with_those_there_are(api):
    ok(api.enrol("ana", 1, bands=["red", "nir"]), 201)
    assert problem(api.identify(1), 422, "band-not-enrolled")["bands"] == ["nir", "red"]
    assert ok(api.identify(1, bands=["white", "red"]))["decision"] == "match"


def test_verify_compares_with_the_claimed_subject_only(api):
    ok(api.enrol("ana", 1, hand="left"), 201)
    ok(api.enrol("ana", 2, hand="right"), 201)
    ok(api.enrol("bo", 3), 201)
    assert ok(api.verify("ana", 2))["match"]["hand"] == "right"
    assert ok(api.verify("ana", 2, hand="left"))["decision"] == "no_match"
    assert ok(api.verify("ana", 3))["decision"] == "no_match"
    problem(api.verify("nobody", 1), 404, "not-found")
    problem(api.verify("ana", 1, ["red"]), 422, "band-not-enrolled")


def test_inspect_shows_crops_and_refusals_and_stores_nothing(api):
    blank = ("red", ("blank.png", encode_png(np.full((128, 128), 128, np.uint8))))
    sent = {"files": [*files(1), blank], "data": {"input": "roi"}}
    images = {image["band"]: image for image in ok(api("POST", "/v1/inspect", **sent))["images"]}
    assert Roi.from_png(b64decode(images["white"]["crop"])).pixels.shape == (128, 128)
    assert images["white"]["refusals"] == {"enrol": [], "identify": []}
    assert images["red"]["refusals"]["identify"][0]["advice"]
    assert api.names() == []


def test_decision_is_logged_under_its_id_with_a_pseudonym(server, api):
    ok(api.enrol("Ana Secret", 1), 201)
    door, key = api.new_key("identify")
    reply = ok(door.identify(1, device="gate 2"))
    pseudonym = ok(api.subject("GET", "Ana Secret"))["pseudonym"]
    (line,) = [line for line in server.log("decision") if line["id"] == reply["id"]]
    assert (line["key"], line["device"], line["pseudonym"]) == (key, "gate 2", pseudonym)
    assert (line["score"], line["threshold"]) == (reply["match"]["score"], reply["threshold"])
    assert line["versions"]["extractor"] >= 1
    miss = ok(door.identify(2))
    (line,) = [line for line in server.log("decision") if line["id"] == miss["id"]]
    assert (line["pseudonym"], line["score"] < line["threshold"]) == (None, True)
