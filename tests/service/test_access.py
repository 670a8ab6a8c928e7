import re
from dataclasses import replace

import pytest

from palmary.schemas import Scope
from tests.service.harness import ok, problem

SCOPES = {
    "POST /v1/identify": {"identify"},
    "POST /v1/verify": {"verify", "identify"},
    "POST /v1/enrol": {"enrol"},
    "POST /v1/inspect": {"enrol", "identify", "verify"},
    "GET /v1/subjects": {"manage"},
    "GET /v1/subjects/{id}": {"manage"},
    "PATCH /v1/subjects/{id}": {"manage"},
    "DELETE /v1/subjects/{id}": {"manage"},
    "DELETE /v1/samples/{id}": {"manage"},
    "POST /v1/merge": {"manage"},
    "GET /metrics": {"metrics"},
}


@pytest.fixture(scope="module")
def calls(server):
    """Every call that the server describes, but for the two probes."""
    paths = ok(server.api("GET", "/openapi.json"))["paths"]
    del paths["/healthz"], paths["/readyz"]
    found = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    assert {" ".join(call) for call in found} > SCOPES.keys()
    return found


def filled(path, value="x"):
    return re.sub(r"{\w+}", value, path)


def test_every_call_refuses_a_missing_wrong_or_revoked_key(api, calls):
    revoked, id = api.new_key("admin")
    ok(api("DELETE", f"/v1/admin/keys/{id}"), 204)
    for caller in (replace(api, key=None), replace(api, key=api.key[:-1]), revoked):
        for method, path in calls:
            reply = caller(method, filled(path))
            problem(reply, 401, "unauthorised")
            assert reply.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("scope", sorted(set(Scope) - {Scope.ADMIN}))
def test_every_call_admits_its_own_scopes_only(api, calls, scope):
    caller, _ = api.new_key(scope)
    for method, path in calls:
        status = caller(method, filled(path)).status_code
        assert (status != 403) == (scope in SCOPES.get(f"{method} {path}", ())), (method, path)


def test_every_call_refuses_the_admin_of_another_gallery(api, calls):
    ok(api.enrol("ana", 1), 201)
    neighbour, _ = api.new_key("admin", galleries=[api.new_gallery().gallery])
    for method, path in calls:
        problem(neighbour(method, filled(path, "ana")), 403, "forbidden")
    assert api.who(1) == "ana"


def test_admin_of_one_gallery_reaches_nothing_outside_it(api):
    sample = ok(api.enrol("ana", 1), 201)["samples"][0]["id"]
    own = api.new_gallery()
    tenant, tenant_id = own.new_key("admin", galleries=[own.gallery])
    _, foreign_id = api.new_key("identify", galleries=[api.gallery])
    unnamed = replace(tenant, gallery=None)

    problem(unnamed("GET", "/v1/subjects"), 403, "forbidden")
    problem(unnamed.identify(1), 403, "forbidden")
    problem(tenant("DELETE", f"/v1/samples/{sample}"), 404, "not-found")
    problem(tenant("DELETE", f"/v1/admin/keys/{foreign_id}"), 404, "not-found")
    problem(tenant("DELETE", f"/v1/admin/galleries/{api.gallery}"), 403, "forbidden")
    loosened = tenant("PATCH", f"/v1/admin/galleries/{api.gallery}", json={"fpir": 0.5})
    problem(loosened, 403, "forbidden")
    problem(tenant("POST", "/v1/admin/galleries", json={"name": "more"}), 403, "forbidden")
    for galleries in (None, [own.gallery, api.gallery]):
        wider = {"scopes": ["identify"], "galleries": galleries}
        problem(tenant("POST", "/v1/admin/keys", json=wider), 403, "forbidden")

    def listed(what, field):
        return {item[field] for item in ok(unnamed("GET", f"/v1/admin/{what}"))["items"]}

    assert listed("keys", "id") == {tenant_id}
    assert listed("galleries", "name") == listed("audit", "gallery") == {own.gallery}


def test_galleries_share_neither_palms_nor_ids(api):
    other = api.new_gallery()
    ok(api.enrol("ana", 1), 201)
    assert other.who(1) is None
    ok(other.enrol("ana", 2), 201)
    ok(other.enrol("bo", 1), 201)
    assert [api.who(1), api.who(2), other.who(1), other.who(2)] == ["ana", None, "bo", "ana"]


def test_new_gallery_of_an_erased_name_is_empty_and_closed_to_the_old_keys(api):
    ok(api.enrol("ana", 1), 201)
    door, _ = api.new_key("identify", galleries=[api.gallery])
    again = {"name": api.gallery}
    problem(api("POST", "/v1/admin/galleries", json=again), 409, "name-taken")
    ok(api("DELETE", f"/v1/admin/galleries/{api.gallery}"), 204)
    problem(api.identify(1), 404, "not-found")
    ok(api("POST", "/v1/admin/galleries", json=again), 201)
    assert (api.who(1), api.names()) == (None, [])
    problem(door.identify(1), 403, "forbidden")


def test_admin_of_a_new_gallery_reads_nothing_of_an_erased_namesake(api):
    ok(api.enrol("ana", 1), 201)
    ok(api("DELETE", f"/v1/admin/galleries/{api.gallery}"), 204)
    api.new_gallery(name=api.gallery)
    tenant, _ = api.new_key("admin", galleries=[api.gallery])

    def actions(caller):
        return [entry["action"] for entry in ok(caller("GET", "/v1/admin/audit"))["items"]]

    assert actions(tenant) == ["key.created", "gallery.created"]
    assert actions(replace(tenant, gallery=None)) == actions(tenant)
    assert "palm.enrolled" in actions(api)
    ok(api("DELETE", f"/v1/admin/galleries/{api.gallery}"), 204)
    assert actions(replace(tenant, gallery=None)) == []


def test_erasing_the_default_gallery_empties_it(server):
    ok(server.api.enrol("ana", 1), 201)
    ok(server.api("DELETE", "/v1/admin/galleries/default"), 204)
    assert server.api.who(1) is None


def test_secret_of_a_key_is_neither_listed_nor_stored(server, api):
    door, id = api.new_key("identify", name="door")
    listing = api("GET", "/v1/admin/keys")
    assert id in listing.text
    assert door.key not in listing.text + str(server.deployment.sql("SELECT * FROM api_keys"))


def test_rate_limit_holds_back_its_own_key_only(api):
    limited, _ = api.new_key("identify", rate_limit=2)
    ok(limited.identify(1))
    ok(limited.identify(1))
    reply = limited.identify(1)
    problem(reply, 429, "rate-limited")
    assert 1 <= int(reply.headers["retry-after"]) <= 30
    ok(api.identify(1))


def test_audit_trail_tells_who_changed_what(api):
    clerk, id = api.new_key("enrol", "manage")
    ok(clerk.enrol("ana", 1), 201)
    pseudonym = ok(clerk.subject("PATCH", "ana", json={"subject": "bo"}))["pseudonym"]
    ok(api.subject("DELETE", "bo"), 204)
    first = ok(api("GET", "/v1/admin/audit", {"limit": 2}))
    second = ok(api("GET", "/v1/admin/audit", {"limit": 2, "cursor": first["next_cursor"]}))
    assert second["next_cursor"] is None
    assert [
        (e["actor"], e["action"], e["pseudonym"]) for e in first["items"] + second["items"]
    ] == [
        ("admin", "subject.erased", pseudonym),
        (id, "subject.edited", pseudonym),
        (id, "palm.enrolled", pseudonym),
        ("admin", "gallery.created", None),
    ]
