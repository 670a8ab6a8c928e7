import json
import unicodedata
from base64 import b64decode

import pytest

from palmary import limits
from palmary_models.imaging.roi import Roi
from tests.service.harness import ok, png, problem


@pytest.mark.parametrize(
    "name", ["staff/2031/ana/", "/José Ñ 手", "a%2Fb?c#d", "'; DROP TABLE--", " <b>", "x" * 128]
)
def test_any_text_is_an_id(api, name):
    ok(api.enrol(name, 1), 201)
    assert ok(api.subject("GET", name))["subject"] == api.who(1) == name
    assert api.names(q=name) == [name]
    ok(api.subject("DELETE", name), 204)
    problem(api.subject("GET", name), 404, "not-found")


def test_both_ways_of_typing_an_accent_name_one_subject(api):
    decomposed = unicodedata.normalize("NFD", "José")
    ok(api.enrol(decomposed, 1), 201)
    assert len(ok(api.subject("GET", "José"))["samples"]) == 1
    assert ok(api.verify("José", 1))["match"]["subject"] == decomposed


def test_line_break_after_an_id_erases_nobody(api):
    ok(api.enrol("ana", 1), 201)
    problem(api.subject("DELETE", "ana\n"), 404, "not-found")
    assert api.names() == ["ana"]


def test_list_pages_and_filters(api):
    names = ["Émile", "emma", "bo", "ÉMILIE", "100%"]
    for palm, name in enumerate(names):
        ok(api.enrol(name, palm, (0, 1), device=f"gate {palm % 2}"), 201)
    assert api.names(limit=2) == names
    assert api.names(q="émil", limit=1) == ["Émile", "ÉMILIE"]
    assert api.names(q="%") == ["100%"]
    assert api.names(device="gate 0", limit=1) == ["Émile", "bo", "100%"]
    assert api.names(q="M", device="gate 1") == ["emma", "ÉMILIE"]


def test_list_counts_samples_by_hand_and_band_in_the_order_of_enrolment(api):
    ok(api.enrol("ana", 1, (0, 1), ["red"], hand="right"), 201)
    ok(api.enrol("ana", 2, hand="left"), 201)
    ok(api.enrol("ana", 1, bands=["nir"], hand="right"), 201)
    (emptied,) = ok(api.enrol("bo", 3), 201)["samples"]
    ok(api("DELETE", f"/v1/samples/{emptied['id']}"), 204)
    right, left = {"red": 2, "nir": 1}, {"white": 1}
    assert [subject["palms"] for subject in api.subjects()] == [
        [{"hand": "right", "bands": right}, {"hand": "left", "bands": left}],
        [],
    ]


def test_rename_keeps_the_pseudonym_and_frees_the_old_id(api):
    ok(api.enrol("ana", 1, metadata='{"a": 1}'), 201)
    ok(api.enrol("bo", 2), 201)
    before = ok(api.subject("GET", "ana"))
    problem(api.subject("PATCH", "ana", json={"subject": "bo"}), 409, "name-taken")
    assert ok(api.subject("PATCH", "ana", json={"subject": "cy"})) == before | {"subject": "cy"}
    assert api.who(1) == "cy"
    problem(api.verify("ana", 1), 404, "not-found")


def test_null_clears_metadata_and_expiry(api):
    ok(api.enrol("ana", 1, metadata='{"a": 1}', expires_at="9999-12-31T23:59:59-05:00"), 201)
    edited = ok(api.subject("PATCH", "ana", json={"metadata": None, "expires_at": None}))
    assert (edited["metadata"], edited["expires_at"]) == ({}, None)


def test_palm_is_unknown_once_its_last_sample_is_erased(api):
    first, second = ok(api.enrol("ana", 1, (0, 1)), 201)["samples"]
    problem(api.new_gallery()("DELETE", f"/v1/samples/{first['id']}"), 404, "not-found")
    ok(api("DELETE", f"/v1/samples/{first['id']}"), 204)
    assert api.who(1) == "ana"
    ok(api("DELETE", f"/v1/samples/{second['id']}"), 204)
    assert api.who(1) is None
    assert ok(api.subject("GET", "ana"))["samples"] == []


def test_merge_joins_one_palm_and_carries_the_other_hand(api):
    ok(api.enrol("ana", 1, hand="left", metadata='{"a": 1}'), 201)
    ok(api.enrol("anna", 1, [1], hand="left", allow_duplicate="true"), 201)
    ok(api.enrol("anna", 2, hand="right", metadata='{"a": 2, "b": 2}'), 201)
    merged = ok(api("POST", "/v1/merge", json={"source": "anna", "target": "ana"}))
    assert (len(merged["samples"]), merged["metadata"]) == (3, {"a": 1, "b": 2})
    assert [api.who(1), api.who(2), *api.names()] == ["ana"] * 3


def test_merge_never_puts_two_palms_under_one_hand(api):
    ok(api.enrol("ana", 1), 201)
    ok(api.enrol("bo", 3, hand="left"), 201)
    ok(api.enrol("bo", 2), 201)
    refused = api("POST", "/v1/merge", json={"source": "bo", "target": "ana"})
    problem(refused, 409, "different-palms")
    with_itself = api("POST", "/v1/merge", json={"source": "bo", "target": "bo"})
    problem(with_itself, 422, "invalid-request")
    assert [api.who(palm) for palm in (1, 2, 3)] == ["ana", "bo", "bo"]


def test_merge_keeps_metadata_within_its_limit(api):
    for palm, (name, hand) in enumerate([("ana", "left"), ("anna", "right")]):
        metadata = json.dumps({name: "x" * (limits.METADATA_BYTES // 2)})
        ok(api.enrol(name, palm, hand=hand, metadata=metadata), 201)
    before = api.subjects()
    refused = api("POST", "/v1/merge", json={"source": "anna", "target": "ana"})
    assert "16 KB" in problem(refused, 422, "invalid-request")["detail"]
    assert api.subjects() == before


def test_export_holds_the_images_and_is_audited(api):
    ok(api.enrol("ana", 1, metadata='{"ward": 7}', input="roi"), 201)
    export = ok(api("GET", "/v1/admin/export/ana"))
    stored = Roi.from_png(b64decode(export["samples"][0]["image"]))
    assert (stored.pixels == Roi.from_png(png(1)).pixels).all()
    assert export["metadata"] == {"ward": 7}
    assert [entry["action"] for entry in export["audit"]] == ["subject.exported", "palm.enrolled"]


def test_duplicates_lists_each_shared_palm_once(server, api):
    for name, palm, shot in [("ana", 1, 0), ("bo", 2, 0), ("anna", 1, 1), ("cy", 3, 0)]:
        ok(api.enrol(name, palm, [shot], allow_duplicate="true"), 201)
    pairs = json.loads(
        server.deployment.run("duplicates", "--json", "--gallery", api.gallery).stdout
    )
    assert [(pair["subject"], pair["other_subject"]) for pair in pairs] == [("ana", "anna")]
