import json
from base64 import b64encode, encodebytes, urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.harness import files, ok, png, problem


def test_enrolled_palm_is_found_as_soon_as_the_reply_arrives(api):
    reply = ok(api.enrol("ana", 1, shots=(0, 1), hand="right"), 201)
    assert (reply["subject"], reply["hand"], len(reply["samples"])) == ("ana", "right", 2)
    match = ok(api.identify(1))["match"]
    assert (match["subject"], match["hand"]) == ("ana", "right")


def test_nth_files_of_the_bands_are_one_capture(api):
    sent = files(1, (0, 1), ["red"]) + files(1, (0,), ["nir"])
    reply = ok(api("POST", "/v1/enrol", files=sent, data={"subject": "ana", "device": "gate"}), 201)
    captures = {}
    for sample in reply["samples"]:
        captures.setdefault(sample["capture"], set()).add(sample["band"])
        assert (sample["device"], sample["enrolled_by"]) == ("gate", "admin")
    assert list(captures.values()) == [{"red", "nir"}, {"red"}]


@pytest.mark.parametrize(
    "encode",
    [
        lambda data: b64encode(data).decode(),
        lambda data: [encodebytes(data).decode()],
        lambda data: urlsafe_b64encode(data).decode().rstrip("="),
        lambda data: "data:image/png;base64," + b64encode(data).decode(),
    ],
)
def test_json_takes_base64_as_encoders_write_it(api, encode):
    body = {"subject": "ana", "white": encode(png(1)), "metadata": {"floor": 3}}
    ok(api("POST", "/v1/enrol", json=body), 201)
    assert api.who(1) == "ana"
    assert ok(api.subject("GET", "ana"))["metadata"] == {"floor": 3}


def test_one_bad_file_is_named_and_nothing_is_stored(api):
    sent = [*files(1), ("white", ("cut.png", png(1, 1)[:500]))]
    refusal = problem(
        api("POST", "/v1/enrol", files=sent, data={"subject": "ana"}), 422, "image-refused"
    )
    assert "cut.png" in refusal["detail"]
    assert refusal["errors"][0].items() >= {"field": "white", "index": 1}.items()
    assert api.names() == []


def test_palm_of_another_subject_is_refused_and_only_a_manager_learns_whose(api):
    ok(api.enrol("ana", 1), 201)
    assert problem(api.enrol("bo", 1, [1]), 409, "duplicate-palm")["subjects"] == ["ana"]
    kiosk, _ = api.new_key("enrol")
    assert "ana" not in json.dumps(problem(kiosk.enrol("bo", 1, [1]), 409, "duplicate-palm"))
    problem(kiosk.enrol("bo", 1, [1], allow_duplicate="true"), 403, "forbidden")
    assert api.names() == ["ana"]


@pytest.mark.parametrize(("first", "second"), [("unspecified", "right"), ("left", "unspecified")])
def test_one_palm_is_not_stored_as_two_hands_unless_that_is_allowed(api, first, second):
    ok(api.enrol("ana", 1, hand=first), 201)
    for options in ({}, {"replace": "true"}):
        refusal = problem(api.enrol("ana", 1, [1], hand=second, **options), 409, "duplicate-palm")
        assert f"as the hand '{first}'" in refusal["detail"]
    ok(api.enrol("ana", 1, [1], hand=first), 201)
    assert api.subjects()[0]["palms"] == [{"hand": first, "bands": {"white": 2}}]
    ok(api.enrol("ana", 1, [2], hand=second, allow_duplicate="true"), 201)


def test_a_wrong_hand_is_put_right_by_erasing_its_samples(api):
    (sample,) = ok(api.enrol("ana", 1, hand="left"), 201)["samples"]
    ok(api("DELETE", f"/v1/samples/{sample['id']}"), 204)
    ok(api.enrol("ana", 1, hand="right"), 201)


def test_allowed_duplicate_makes_a_search_ambiguous(api):
    ok(api.enrol("ana", 1), 201)
    ok(api.enrol("bo", 1, allow_duplicate="true"), 201)
    reply = ok(api.identify(1))
    assert (reply["decision"], reply["match"]) == ("ambiguous", None)


def test_two_palms_cannot_share_a_hand(api):
    mixed = files(1, (0, 1)) + files(2)
    refusal = problem(
        api("POST", "/v1/enrol", files=mixed, data={"subject": "ana"}), 409, "different-palms"
    )
    assert [error["file"] for error in refusal["errors"]] == ["2-0.png"]
    ok(api.enrol("ana", 1), 201)
    problem(api.enrol("ana", 2, metadata='{"changed": true}'), 409, "different-palms")
    assert ok(api.subject("GET", "ana"))["metadata"] == {}
    ok(api.enrol("ana", 2, hand="left"), 201)


def test_replace_swaps_one_palm_and_needs_manage(api):
    ok(api.enrol("ana", 1, (0, 1), hand="left"), 201)
    ok(api.enrol("ana", 2, hand="right"), 201)
    problem(api.new_key("enrol")[0].enrol("ana", 3, hand="left", replace="true"), 403, "forbidden")
    ok(api.enrol("ana", 3, hand="left", replace="true"), 201)
    assert [api.who(palm) for palm in (1, 2, 3)] == [None, "ana", "ana"]


def test_refused_replacement_keeps_the_old_samples(api):
    ok(api.enrol("ana", 1), 201)
    ok(api.enrol("bo", 2), 201)
    problem(api.enrol("ana", 2, [1], replace="true"), 409, "duplicate-palm")
    assert api.who(1) == "ana"


def test_simultaneous_enrolments_of_one_palm_admit_one(api):
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda n: api.enrol(f"claimant {n}", 1, [n]).status_code, range(6))
    assert sorted(replies) == [201] + [409] * 5


def test_omission_clears_neither_metadata_nor_expiry(api):
    ok(api.enrol("ana", 1, metadata='{"é": [1]}', expires_at="2999-01-01T02:00:00+02:00"), 201)
    ok(api.enrol("ana", 1, [1]), 201)
    shown = ok(api.subject("GET", "ana"))
    assert (shown["metadata"], shown["expires_at"]) == ({"é": [1]}, "2999-01-01T00:00:00Z")


def test_a_palm_holds_a_hundred_samples_in_a_band(api):
    for _ in range(4):
        ok(api.enrol("ana", 1, [0] * 25), 201)
    problem(api.enrol("ana", 1), 422, "too-many-samples")


def test_retry_gets_the_first_reply_and_stores_nothing_more(api):
    once = {"idempotency-key": "attempt-1"}
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: ok(api.enrol("ana", 1, headers=once), 201), range(3)))
    assert replies[0] == replies[1] == replies[2]
    assert len(ok(api.subject("GET", "ana"))["samples"]) == 1
    problem(api.enrol("ana", 1, [1], headers=once), 422, "idempotency-key-reused")


def test_idempotency_key_belongs_to_one_api_key_and_gallery(api):
    once = {"idempotency-key": "attempt-1"}
    ok(api.enrol("ana", 1, headers=once), 201)
    ok(api.new_key("enrol")[0].enrol("bo", 2, headers=once), 201)
    assert ok(api.new_gallery().enrol("cy", 3, headers=once), 201)["subject"] == "cy"
