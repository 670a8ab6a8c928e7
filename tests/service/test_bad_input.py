import json
import socket
import struct
import zlib
from urllib.parse import urlsplit

import psutil
import pytest

from palmary import limits
from tests.service.harness import files, ok, png, problem

JSON = {"content-type": "application/json"}


def raw_reply(server, head):
    """Send the head of a request and no body, and return the reply's first bytes."""
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60) as peer:
        peer.sendall(f"POST /v1/enrol HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n".encode())
        return peer.recv(4096)


def pixel_bomb(side):
    """Return a small PNG of a vast black square."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("subject", ""),
        ("subject", ".."),
        ("subject", "a\x00b"),
        ("subject", "x" * 129),
        ("hand", "third"),
        ("metadata", "[1]"),
        ("metadata", '{"a": NaN}'),
        ("metadata", json.dumps({"a": "x" * limits.METADATA_BYTES})),
        ("metadata", '{"a":' * 17 + "1" + "}" * 17),
        ("expires_at", "2999-01-01T00:00:00"),
        ("expires_at", "2001-01-01T00:00:00Z"),
        ("expires_at", "3600"),
        ("colour", "red"),
        ("subject", ["ana", "bo"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faulty_field_is_named_and_nothing_is_stored(api, field, value):
    reply = api("POST", "/v1/enrol", files=files(1), data={"subject": "ana", field: value})
    assert f"'{field}'" in problem(reply, 422, "invalid-request")["detail"]
    assert api.names() == []


@pytest.mark.parametrize("data", [b"", b"not an image", png(1)[:300]], ids=["empty", "text", "cut"])
def test_unreadable_file_is_named(api, data):
    reply = api("POST", "/v1/identify", files={"nir": ("größe.png", data)})
    assert "'nir' ('größe.png')" in problem(reply, 422, "image-refused")["detail"]


def test_image_under_another_name_is_answered_with_the_bands(api):
    lead = "The field 'image': It is unknown. For an ordinary camera, use 'white'."
    for body in ({"files": {"image": png(1)}}, {"json": {"image": "QUJD"}}):
        reply = api("POST", "/v1/identify", **body)
        assert problem(reply, 422, "invalid-request")["detail"].startswith(lead)
    assert "white" in problem(api("POST", "/v1/identify"), 422, "invalid-request")["detail"]


def test_path_in_place_of_a_file_is_answered_with_curls_at_sign(api):
    reply = api("POST", "/v1/identify", files={"white": (None, "photos/pälm.png")})
    assert "white=@" in problem(reply, 422, "image-refused")["detail"]
    ok(api("POST", "/v1/identify", files={"white": (None, png(1))}))


def test_gallery_as_a_field_is_pointed_to_the_url(api):
    reply = api.identify(1, gallery="default")
    assert "?gallery=" in problem(reply, 422, "invalid-request")["detail"]


def test_blank_controls_of_a_form_count_as_absent(api):
    ok(api("POST", "/v1/identify", files=[*files(1), ("red", ("", b""))], data={"fpir": ""}))


def test_unknown_or_repeated_parameter_is_named(api):
    for path in ("/v1/subjects", "/v1/admin/model"):
        assert "'top'" in problem(api("GET", path, {"top": 1}), 422, "invalid-request")["detail"]
    problem(api("GET", "/v1/subjects", {"gallery": ["a", "b"]}), 422, "invalid-request")
    problem(api("GET", "/v1/subjects", {"gallery": ""}), 422, "invalid-request")
    problem(api("GET", "/v1/subjects", {"gallery": "nowhere"}), 404, "not-found")


def test_error_never_repeats_an_image(api):
    reply = api("POST", "/v1/identify", json={"red": "QUJD" * 99 + "!", "rde": "QUJD" * 99})
    assert len(problem(reply, 422, "invalid-request")["errors"]) == 2
    assert "QUJD" not in reply.text


def test_json_is_read_whatever_its_content_type_and_after_a_byte_order_mark(api):
    form = {"content-type": "application/x-www-form-urlencoded"}
    body = '{"scopes": ["verify"]}'.encode("utf-8-sig")
    ok(api("POST", "/v1/admin/keys", headers=form, content=body), 201)


def test_broken_body_is_refused(api):
    problem(api("POST", "/v1/enrol", headers=JSON, content=b'{"subject":'), 400, "malformed-body")
    form = {"content-type": "multipart/form-data; boundary=b"}
    cut = b'--b\r\nContent-Disposition: form-data; name="white"\r\n\r\n' + png(1)
    problem(api("POST", "/v1/identify", headers=form, content=cut), 400, "malformed-body")


def test_unknown_path_and_method_get_problem_documents(api):
    problem(api("GET", "/v1/nothing"), 404, "not-found")
    reply = api("PUT", "/v1/subjects/ana")
    problem(reply, 405, "method-not-allowed")
    assert reply.headers["allow"] == "DELETE, GET, PATCH"


def test_thirty_two_images_are_taken_and_more_are_not(api):
    ok(api("POST", "/v1/inspect", files=files(1, [0] * limits.IMAGES)))
    reply = api("POST", "/v1/inspect", files=files(1, [0] * (limits.IMAGES + 1)))
    assert "32" in problem(reply, 422, "invalid-request")["detail"]


def test_wrong_key_and_oversized_body_are_refused_before_the_body_arrives(server):
    assert b" 401 " in raw_reply(server, "Authorization: Bearer wrong\r\nContent-Length: 1000")
    head = f"Authorization: Bearer {server.api.key}\r\nContent-Length: {limits.UPLOAD_BYTES + 1}"
    assert b" 413 " in raw_reply(server, head)


def test_endless_header_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60) as peer:
        peer.sendall(b"GET /healthz HTTP/1.1\r\nX-Endless: ")
        with pytest.raises(ConnectionError):
            peer.sendall(b"x" * (50 << 20))


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can cap another process")
def test_bombs_are_refused_under_a_memory_cap(sqlite):
    server = sqlite.serve()
    api, process = server.api, psutil.Process(server.process.pid)
    ok(api.identify(1))
    cap = process.memory_info().data + (300 << 20)
    process.rlimit(psutil.RLIMIT_DATA, (cap, cap))

    def send(content, headers=JSON):
        return api("POST", "/v1/identify", headers=headers, content=content)

    problem(send(bytes(1 << 20) for _ in range(400)), 413, "body-too-large")
    problem(send(b"[" * 10_000), 400, "malformed-body")
    problem(send(b"[" * (60 << 20)), 422, "invalid-request")
    problem(send(b'{"white": [' + b"0," * (30 << 20) + b"0]}"), 422, "invalid-request")
    nests = b",".join([b"[" * 190 + b"]" * 190] * 19_000)
    problem(send(b'{"white": [' + nests + b"]}"), 422, "invalid-request")
    part = b'--b\r\nContent-Disposition: form-data; name="red"\r\n\r\nx\r\n'
    form = {"content-type": "multipart/form-data; boundary=b"}
    problem(send(part * 1_000_000 + b"--b--", form), 422, "invalid-request")
    reply = api("POST", "/v1/identify", files={"white": pixel_bomb(40_000)})
    assert problem(reply, 422, "image-refused")["errors"][0]["reason"] == "too_large"
    ok(api.identify(1))
