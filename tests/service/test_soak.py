import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
import pytest

from tests.service.harness import ok

SECONDS = float(os.environ.get("SOAK_SECONDS", "0"))
RESIDENTS = 200
PAUSE = 0.05


@pytest.mark.skipif(not SECONDS, reason="set SOAK_SECONDS, to 600 for instance")
def test_memory_stays_flat_and_nothing_fails_under_mixed_load(deployment):
    server = deployment.serve()
    api, process = server.api, psutil.Process(server.process.pid)
    for palm in range(RESIDENTS):
        ok(api.enrol(str(palm), palm, (0, 1)), 201)
    api.retrain()
    end, pick, memory = time.monotonic() + SECONDS, random.Random(0), []

    def search(_):
        palm = pick.randrange(RESIDENTS)
        assert api.who(palm, shot=0) == str(palm)

    def manage(turn):
        visitor, name = RESIDENTS + turn % 50, f"visitor {turn}"
        ok(api.enrol(name, visitor, headers={"idempotency-key": name}), 201)
        ok(api.verify(name, visitor))
        assert api.names(q="visitor") == [name]
        ok(api.subject("DELETE", name), 204)
        assert api.who(visitor) is None
        ok(api("POST", "/v1/identify", files={"white": b"no image"}), 422)

    def measure(_):
        assert api("GET", "/metrics").is_success
        memory.append([p.memory_info().rss >> 20 for p in (process, *process.children())])
        time.sleep(1)

    def repeat(work):
        turn = 0
        while time.monotonic() < end:
            work(turn)
            time.sleep(PAUSE)
            turn += 1
        return turn

    with ThreadPoolExecutor(4) as pool:
        turns = list(pool.map(repeat, [search, search, manage, measure]))
    fifth = len(memory) // 5
    early, late = (median(map(sum, part)) for part in (memory[fifth : 2 * fifth], memory[-fifth:]))
    print(f"Turns: {turns}. Trainings: {len(server.log('trained'))}. MB: {early}, then {late}.")
    assert late <= 1.05 * early
    assert server.log("request_failed") == server.log("background_failed") == []
