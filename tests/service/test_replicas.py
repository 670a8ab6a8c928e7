import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tests.service.harness import eventually, ok, problem

ROUNDS = int(os.environ.get("ROUNDS", "200"))


def test_no_answer_is_stale_even_through_a_restart_of_postgresql(postgres, postgresql):
    apis = [server.wait().api for server in (postgresql.launch(), postgresql.launch())]
    names = {}
    for number in range(ROUNDS):
        writer, reader = apis if number % 2 else reversed(apis)
        palm = number % 7
        if palm not in names:
            names[palm] = f"enrolled in {number}"
            ok(writer.enrol(names[palm], palm), 201)
        elif number % 3:
            ok(writer.subject("DELETE", names.pop(palm)), 204)
        else:
            ok(writer.subject("PATCH", names[palm], json={"subject": f"renamed in {number}"}))
            names[palm] = f"renamed in {number}"
        if number == ROUNDS // 2:
            restart(postgres, apis, palm)
        assert reader.who(palm) == names.get(palm), number


def restart(postgres, apis, palm):
    postgres.stop()
    try:
        for api in apis:
            reply = api.identify(palm)
            problem(reply, 503, "unavailable")
            assert reply.headers["retry-after"]
            problem(api("GET", "/readyz"), 503, "unavailable")
            ok(api("GET", "/healthz"))
    finally:
        postgres.start()


def test_database_that_hangs_is_answered_for_with_a_503(postgres, postgresql):
    api = postgresql.serve().api
    ok(api.enrol("ana", 1), 201)
    with postgres.frozen():
        problem(api.identify(1), 503, "unavailable")
    assert api.who(1) == "ana"


def test_keys_models_and_claims_on_a_palm_hold_across_replicas(postgresql):
    one, two = [server.wait().api for server in (postgresql.launch(), postgresql.launch())]
    for _ in range(10):
        door, id = one.new_key("identify")
        door = replace(door, http=two.http)
        ok(door.identify(1))
        ok(one("DELETE", f"/v1/admin/keys/{id}"), 204)
        problem(door.identify(1), 401, "unauthorised")

    with ThreadPoolExecutor(2) as pool:
        for palm in range(10):
            claims = [
                pool.submit(api.enrol, f"{palm}/{n}", palm, [n]) for n, api in enumerate([one, two])
            ]
            assert sorted(claim.result().status_code for claim in claims) == [201, 409]

    version = one.retrain()["white"]["version"]
    assert eventually(lambda: two.models()["white"]["state"] == "ready")
    assert two.models()["white"]["version"] == version
    assert ok(one.identify(3, top=3))["candidates"] == ok(two.identify(3, top=3))["candidates"]


def test_replica_notices_a_dump_restored_under_it_at_the_same_revision(postgres, postgresql):
    url = postgresql.settings["PALMARY_DATABASE_URL"]
    sleeper, writer = postgresql.serve(), postgresql.serve()
    ok(writer.api.enrol("ana", 1), 201)
    writer.api.retrain()
    postgres.run("pg_dump", "-Fc", "-f", "dump", url)
    ok(writer.api.enrol("bo", 2), 201)
    assert sleeper.api.who(2) == "bo"

    with sleeper.frozen():
        postgres.run("pg_restore", "--clean", "--single-transaction", "-d", url, "dump")
        ok(writer.api.enrol("cy", 3), 201)
    for server in (sleeper, writer):
        assert [server.api.who(palm) for palm in (1, 2, 3)] == ["ana", None, "cy"]
