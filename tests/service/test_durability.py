import os
import random
import threading
from collections import Counter
from contextlib import suppress
from itertools import count

import httpx
import psutil
import pytest

from tests.service.harness import ok, problem

KILLS = int(os.environ.get("KILLS", "3"))
SHOTS = (0, 1, 2)


class Workload:
    """Enrols, erases and trains until the server dies, and remembers what was acknowledged."""

    def __init__(self):
        self.random = random.Random(0)
        self.present = set()
        self.erased = set()
        self.in_doubt = None
        self.palms = count()

    def run(self, api):
        with suppress(httpx.TransportError):
            while True:
                self.step(api)

    def step(self, api):
        if self.random.random() < 0.1:
            self.in_doubt = None
            ok(api("POST", "/v1/admin/retrain"), 202)
        elif self.random.random() < len(self.present) / 100:
            palm = self.in_doubt = self.random.choice(sorted(self.present))
            self.present.remove(palm)
            ok(api.subject("DELETE", str(palm)), 204)
            self.erased.add(palm)
        else:
            palm = self.in_doubt = next(self.palms)
            ok(api.enrol(str(palm), palm, SHOTS), 201)
            self.present.add(palm)

    def check(self, deployment, api):
        stored = {int(s["subject"]): s["palms"] for s in api.subjects()}
        assert stored.keys() - {self.in_doubt} == self.present - {self.in_doubt}
        self.present = set(stored)
        whole = [{"hand": "unspecified", "bands": {"white": len(SHOTS)}}]
        assert all(palms == whole for palms in stored.values())
        for table in ("samples", "images", "templates"):
            assert deployment.count(table) == len(SHOTS) * len(stored)
        actions = Counter(action for (action,) in deployment.sql("SELECT action FROM audit"))
        assert actions["palm.enrolled"] - actions["subject.erased"] == len(stored)
        for palm in [*stored, *sorted(self.erased)[-10:]]:
            assert api.who(palm, shot=0) == (str(palm) if palm in stored else None)


def test_kill_at_any_moment_loses_nothing_acknowledged_and_leaves_nothing_half_stored(deployment):
    workload, moments = Workload(), random.Random(1)
    server = deployment.serve()
    for _ in range(KILLS):
        # Otherwise the worker would still be starting, and no kill would meet a training.
        server.api.retrain()
        threading.Timer(moments.uniform(0.05, 1.5), server.process.kill).start()
        workload.run(server.api)
        server.kill()
        deployment.sql("DELETE FROM leases")  # spares the test the wait for it to lapse
        server = deployment.serve()
        workload.check(deployment, server.api)
    assert workload.present
    assert server.api.retrain()["white"]["state"] == "ready"


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can cap another process")
def test_full_disk_gives_a_clear_error_and_loses_nothing(sqlite):
    server = sqlite.serve()
    api, process = server.api, psutil.Process(server.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (1 << 20, psutil.RLIM_INFINITY))
    names = []
    while (reply := api.enrol(str(len(names)), len(names))).status_code == 201:
        names.append(reply.json()["subject"])
    assert "disk is full" in problem(reply, 507, "storage-full")["detail"]
    assert (api.names(), api.who(0), api.who(len(names))) == (names, "0", None)

    process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    ok(api.enrol("later", 999), 201)
    server.kill()
    assert sqlite.serve().api.names() == [*names, "later"]


@pytest.mark.parametrize(
    ("condition", "status", "kind", "cause"),
    [
        ("disk_full", 507, "storage-full", "disk is full"),
        ("insufficient_privilege", 503, "unavailable", "InsufficientPrivilege"),
    ],
)
def test_write_that_postgresql_refuses_is_explained(postgresql, condition, status, kind, cause):
    api = postgresql.serve().api
    postgresql.sql(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql "
        f"AS 'BEGIN RAISE {condition}; END';"
        "CREATE TRIGGER refuse BEFORE INSERT ON templates EXECUTE FUNCTION refuse()"
    )
    assert cause in problem(api.enrol("ana", 1), status, kind)["detail"]
    assert api.names() == []
    postgresql.sql("DROP TRIGGER refuse ON templates")
    ok(api.enrol("ana", 1), 201)


def test_damage_to_the_database_is_named(sqlite):
    server = sqlite.serve()
    ok(server.api.enrol("ana", 1), 201)
    sqlite.sql("UPDATE images SET png = substr(png, 1, 100)")
    problem(server.api("GET", "/v1/admin/export/ana"), 500, "internal-error")
    (line,) = server.log("request_failed")
    assert "images.png" in line["cause"]

    sqlite.sql("DROP TABLE audit")
    assert "SQLITE_ERROR" in problem(server.api.enrol("bo", 2), 503, "unavailable")["detail"]
