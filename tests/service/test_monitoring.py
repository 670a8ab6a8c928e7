from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.service.harness import eventually, ok, patched, problem


def metric(api, name, **labels):
    families = text_string_to_metric_families(api("GET", "/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return next(s.value for s in samples if s.name == name and s.labels.items() >= labels.items())


def test_request_past_the_queue_is_refused_at_once_and_those_in_it_are_served(sqlite, tmp_path):
    gate = tmp_path / "open"
    held = patched(
        "import os, time\n"
        "from palmary.services import search\n"
        "identify = search.identify\n"
        "def wait_first(*arguments):\n"
        f"    while not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
        "    return identify(*arguments)\n"
        "search.identify = wait_first"
    )
    api = sqlite.serve(held, PALMARY_THREADS="1", PALMARY_QUEUE="2").api
    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(api.identify, 1) for _ in range(3)]
        eventually(lambda: metric(api, "palmary_requests_busy", lane="search") == 3)
        refused = api.identify(1)
        probe = api("GET", "/readyz")
        gate.touch()
    problem(refused, 503, "overloaded")
    assert (refused.headers["retry-after"], probe.status_code) == ("1", 200)
    assert [request.result().status_code for request in waiting] == [200] * 3
    ok(api.identify(1))


def test_metrics_count_decisions_and_palms(api):
    def counts():
        return metric(api, "palmary_decisions_total", decision="match"), metric(
            api, "palmary_palms"
        )

    matches, palms = counts()
    ok(api.enrol("ana", 1), 201)
    assert (api.who(1), api.who(2)) == ("ana", None)
    assert counts() == (matches + 1, palms + 1)
    assert metric(api, "palmary_request_seconds_count", route="/v1/identify", status="200") >= 2


def test_request_id_is_the_callers_if_it_is_plain_and_finds_the_log_line(server, api):
    def sent_as(id):
        return api("GET", "/v1/subjects", headers={"x-request-id": id}).headers["x-request-id"]

    assert sent_as("from-proxy-1") == "from-proxy-1"
    made = sent_as('"},{"forged')
    assert made.isalnum()
    eventually(
        lambda: {"from-proxy-1", made} <= {line["request"] for line in server.log("request")}
    )


def test_unexpected_error_is_a_problem_document_and_its_message_stays_out_of_the_log(sqlite):
    broken = patched(
        "from palmary.services import directory\ndirectory.show = lambda _, name: int(name)"
    )
    server = sqlite.serve(broken)
    reply = server.api.subject("GET", "Ana-Secret")
    problem(reply, 500, "internal-error")
    (line,) = server.log("request_failed")
    assert (line["request"], line["error"]) == (reply.headers["x-request-id"], "ValueError")
    assert "Ana-Secret" not in server.errors.read_text()
