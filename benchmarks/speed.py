"""Every figure of docs/performance.md, in one run. Needs Linux and the palms under $PALM_DATA.

    python -m benchmarks.speed [--sizes 500 10000 100000] [--databases sqlite postgresql]

The 500 palms of polyu-ms are enrolled with 6 samples in each band. Synthetic palms of one sample
fill the gallery to each size.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import palmary
from benchmarks import filler, million, traffic
from benchmarks.palms import POLYU_BANDS
from benchmarks.timing import Timing, memory, repeat, side_by_side, timed
from palmary.schemas import Hand
from palmary.services.installation import Installation
from palmary.services.restoration import store
from palmary.settings import Settings
from palmary.storage import galleries
from palmary.storage.records import FullSample, SubjectRecord
from palmary_models.features.template import EXTRACTOR_VERSION
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band
from tests.service.harness import Deployment, ok
from tests.service.postgres import Postgres, find_programs

REAL = 500
RED = (Band.RED,)


def heading(title):
    print(f"\n### {title}\n\n| | p50, ms | p99, ms | |\n| --- | --- | --- | --- |")


def report(what, timing=None, note=""):
    p50 = f"{timing.p50:,.2f}" if timing else ""
    p99 = f"{timing.p99:,.2f}" if timing and timing.count >= 100 else ""
    print(f"| {what} | {p50} | {p99} | {note} |", flush=True)


def once(call, *arguments):
    return Timing([timed(call, *arguments)[0]])


def fill(deployment, start, stop):
    """Store filler palms as a restore does. All rows hold one image, which nothing here reads."""
    names = {name[8:].lower(): value for name, value in deployment.settings.items()}
    sample = {"hand": Hand.UNSPECIFIED, "band": Band.RED, "enrolled_by": "operator"}
    sample |= {"image": synthetic_png(0), "extractor": EXTRACTOR_VERSION}
    templates = enumerate(filler.templates(start, stop), start)
    with closing(Installation(Settings(**names)).open()) as database:
        while batch := list(islice(templates, 1000)):
            with database.write() as tx:
                gallery = galleries.find(tx, "default").key
                people = [
                    SubjectRecord(key=tx.new_key(), gallery=gallery, name=f"filler-{n}")
                    for n, _ in batch
                ]
                samples = [
                    FullSample(subject=s.key, palm=tx.new_key(), template=t.to_bytes(), **sample)
                    for s, (_, t) in zip(people, batch, strict=True)
                ]
                store(tx, people, samples)


def restart(deployment, server):
    server.stop()
    seconds, server = timed(deployment.serve)
    ok(server.api("GET", "/readyz"))
    first = once(traffic.identify(server.api, traffic.genuine), 0)
    report("start-up", Timing([seconds]), f"then {memory(server.process.pid)[0]:.0f} MB in memory")
    report("the first identify", first)
    return server


def searches(server, baseline):
    api = server.api
    theirs, ours = side_by_side(
        [
            traffic.identify(baseline, traffic.genuine, checked=False),
            traffic.identify(api, traffic.genuine),
        ],
        1000,
    )
    report("baseline identify, 500 palms", theirs)
    report("identify", ours, f"{theirs.p50 / ours.p50:.2f}x as fast as the baseline")
    stranger = repeat(traffic.identify(api, traffic.stranger), 100)
    report(
        "identify, a stranger", stranger, f"{stranger.p50 / theirs.p50:.2f}x the baseline's time"
    )
    report("identify, four bands", repeat(traffic.identify(api, traffic.genuine, POLYU_BANDS), 200))
    stranger = repeat(traffic.identify(api, traffic.stranger, POLYU_BANDS), 30)
    report("identify, four bands, a stranger", stranger)

    def verify(n):
        subject, files = traffic.genuine(n)
        assert ok(api("POST", "/v1/verify", files=files, data={"subject": subject}))["match"]

    report("verify", repeat(verify, 200))
    slow, fast = (traffic.requests_per_second(each) for each in (baseline, api))
    report("identify under load", note=f"{fast:.0f} a second, {fast / slow:.2f}x the baseline's")
    return ours


def retrain(server, idle):
    api, identify = server.api, traffic.identify(server.api, traffic.genuine)
    report("retrain, four bands", once(api.retrain))
    with ThreadPoolExecutor(1) as pool:
        training, seconds = pool.submit(api.retrain), []
        while not training.done():
            seconds.append(timed(identify, len(seconds) % 1000)[0])
        training.result()
    busy = Timing(seconds)
    report("identify during a retrain", busy, f"p99 {busy.p99 / idle.p99:.2f}x the idle one")


def management(server):
    api = server.api
    files = [[("red", synthetic_png(n, shot, Band.RED)) for shot in range(3)] for n in range(100)]

    def enrol(n):
        ok(api("POST", "/v1/enrol", files=files[n], data={"subject": f"new-{n}"}), 201)

    report("enrol, 3 images", repeat(enrol, 100))
    report("list a page", repeat(lambda _: ok(api("GET", "/v1/subjects")), 100))
    report("list by `q`", repeat(lambda n: ok(api("GET", "/v1/subjects", {"q": f"w-{n}"})), 100))
    report("delete", repeat(lambda n: ok(api.subject("DELETE", f"new-{n}"), 204), 100))
    api.retrain()


def clients(deployment, server):
    with palmary.Client(server.url, key=server.api.key) as client:
        headers = {"authorization": f"Bearer {server.api.key}"}

        def bare(n):
            server.api.http.post(
                "/v1/identify", files=traffic.genuine(n)[1], headers=headers
            ).json()

        calls = [bare, lambda n: client.identify(**dict(traffic.genuine(n)[1]))]
        plain, ours = side_by_side(calls, 1000)
    report("`Client.identify`", ours, f"{ours.p50 / plain.p50 - 1:+.0%} on a bare httpx call")

    def command(*arguments):
        deployment.run(*arguments, PALMARY_URL=server.url, PALMARY_KEY=server.api.key)

    file = deployment.folder / "palm.png"
    file.write_bytes(synthetic_png(500, 0, Band.RED))
    report("`palmary enrol`", repeat(lambda _: command("enrol", "new", "--red", file), 5))
    report("`palmary identify`", repeat(lambda _: command("identify", "--red", file), 5))
    report("`palmary verify`", repeat(lambda _: command("verify", "new", "--red", file), 5))
    ok(server.api.subject("DELETE", "new"), 204)


def service(deployment, database, sizes, baseline):
    server, size = deployment.serve(), REAL
    repeat(traffic.enrol_real(server.api, POLYU_BANDS), REAL)
    for wanted in sizes:
        heading(f"{database}, {wanted:,} palms")
        if wanted > size:
            server.stop()
            fill(deployment, size - REAL, wanted - REAL)
            server, size = deployment.serve(), wanted
        server.api.retrain()
        server = restart(deployment, server)
        retrain(server, searches(server, baseline))
        clients(deployment, server)
        management(server)
        report("peak memory", note=f"{memory(server.process.pid)[1]:.0f} MB")


def evaluation(folder, rounds=3):
    """The paper's Protocol I in one band, both ways in turn."""
    manifest = Path(os.environ["PALM_DATA"], "polyu-ms", "manifest.csv")
    command = "evaluate", manifest, "--band", "red", "--enrol", "6", "--json"
    slow, fast = [], []

    def over_http(api):
        repeat(traffic.enrol_real(api, RED), REAL)
        api.retrain()
        repeat(traffic.identify(api, traffic.genuine, checked=False), 6 * REAL)

    for number in range(rounds):
        with Deployment(Path(folder, f"evaluation-{number}")) as deployment:
            slow.append(timed(over_http, deployment.serve().api)[0])
            fast.append(timed(deployment.run, *command)[0])
    shares = ", ".join(f"{one / other:.2f}" for one, other in zip(fast, slow, strict=True))
    report("Protocol I over HTTP", Timing(slow))
    report("`palmary evaluate`", Timing(fast), f"{shares} of that")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", type=int, default=[REAL, 10_000, 100_000])
    parser.add_argument("--databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--search", type=int, default=1_000_000, help="palms; 0 leaves it out")
    parser.add_argument("--evaluate", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, traffic.baseline() as baseline:
        repeat(traffic.enrol_real(baseline, RED), REAL)
        ok(baseline("POST", "/v1/admin/retrain"))
        for database in options.databases:
            with ExitStack() as stack:
                settings = {}
                if database == "postgresql":
                    settings = stack.enter_context(Postgres(find_programs())).new_database()
                deployment = stack.enter_context(Deployment(Path(folder, database), settings))
                service(deployment, database, options.sizes, baseline)
        heading("Without the service")
        if options.evaluate:
            evaluation(folder)
        if options.search:
            theirs = traffic.identify(baseline, traffic.genuine, checked=False)
            report("baseline identify over HTTP, 500 palms", repeat(theirs, 500))
            million.run(options.search, report)


if __name__ == "__main__":
    main()
