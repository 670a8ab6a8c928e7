import time

import psutil
import pytest

from palmary_models.features.template import EXTRACTOR_VERSION
from palmary_models.matching.model import FEWEST_PALMS
from tests.service.harness import eventually, ok, patched, problem

# This goes in sitecustomize.py, so that it also reaches the worker process.
NEXT_EXTRACTOR = f"""
from palmary_models.features import template
template.EXTRACTOR_VERSION = {EXTRACTOR_VERSION + 1}
"""
STALLED = patched(
    "import time\n"
    "from palmary.services import training\n"
    "def stall(replica, worker, state):\n"
    "    while True: time.sleep(0.1); worker._heartbeat()\n"
    "training.train = stall"
)


def ready(api):
    model = api.models()["white"]
    return model["state"] == "ready" and model


def test_retrain_of_an_empty_gallery_is_done_at_once(api):
    assert api.retrain() == {}
    ok(api("POST", "/v1/admin/retrain"), 202)


def test_burst_of_enrolments_is_trained_on_unasked_and_not_one_by_one(api):
    for palm in range(FEWEST_PALMS):
        ok(api.enrol(f"p{palm}", palm, (0, 1)), 201)
    model = eventually(lambda: ready(api))
    assert (model["palms"], model["samples"]) == (FEWEST_PALMS, 2 * FEWEST_PALMS)
    assert 1 <= model["version"] <= 3
    assert [api.who(palm) for palm in (0, 7, 999)] == ["p0", "p7", None]


def test_palms_enrolled_during_a_training_are_found_after_it(api):
    for palm in range(100):
        ok(api.enrol(f"p{palm}", palm), 201)
        if palm % 10 == 5:
            ok(api("POST", "/v1/admin/retrain"), 202)
    eventually(lambda: api.models()["white"]["version"])
    assert [api.who(palm) for palm in range(100)] == [f"p{palm}" for palm in range(100)]


def test_failed_training_keeps_the_last_model_and_shows_its_error(sqlite):
    api = sqlite.serve().api
    ok(api.enrol("ana", 1), 201)
    version = api.retrain()["white"]["version"]
    ((template,),) = sqlite.sql("SELECT data FROM templates")
    sqlite.sql("UPDATE templates SET data = :data", data=template[:-1])

    problem(api("POST", "/v1/admin/retrain", {"wait": True}), 500, "training-failed")
    model = eventually(lambda: (m := api.models()["white"])["state"] == "failed" and m)
    assert (model["version"], api.who(1)) == (version, "ana")
    assert "damaged" in model["error"]

    sqlite.sql("UPDATE templates SET data = :data", data=template)
    assert api.retrain()["white"]["error"] is None


def test_worker_yields_to_searches_is_replaced_if_it_dies_and_dies_with_the_server(sqlite):
    server = sqlite.serve()
    ok(server.api.enrol("ana", 1), 201)
    parent = psutil.Process(server.process.pid)

    def train():
        server.api.retrain()
        return next(child for child in parent.children() if "spawn_main" in str(child.cmdline()))

    def dead(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    first = train()
    assert first.nice() == min(parent.nice() + 10, 19)
    first.kill()
    eventually(lambda: dead(first))
    time.sleep(0.2)
    second = train()
    server.kill()
    eventually(lambda: dead(second))


def test_one_replica_trains_and_another_takes_over_when_it_dies(postgresql):
    stalled = postgresql.serve(STALLED)
    ok(stalled.api.enrol("ana", 1), 201)
    eventually(lambda: stalled.api.models()["white"]["state"] == "training")
    api = postgresql.serve().api
    ok(api("POST", "/v1/admin/retrain"), 202)
    time.sleep(2)
    assert api.models()["white"]["version"] == 0
    stalled.kill()
    assert eventually(lambda: ready(api))["version"] == 1


@pytest.fixture
def next_release(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NEXT_EXTRACTOR)
    return {"PYTHONPATH": str(tmp_path)}


def test_new_extractor_is_switched_in_while_searches_go_on(deployment, next_release):
    old = deployment.serve()
    for palm in range(5):
        ok(old.api.enrol(f"p{palm}", palm, (0, 1)), 201)
    version = old.api.retrain()["white"]["version"]
    old.stop()

    api = deployment.serve(**next_release).api
    ok(api.enrol("p5", 5), 201)

    def switched():
        assert [api.who(0), api.who(5)] == ["p0", "p5"]
        versions = deployment.sql("SELECT extractor FROM templates")
        return versions == [(EXTRACTOR_VERSION + 1,)] * 11 and ready(api)

    assert eventually(switched)["version"] > version
    assert [api.who(palm) for palm in range(7)] == [*(f"p{n}" for n in range(6)), None]
    assert "newer release" in deployment.invoke("migrate", status=1).stderr
