"""The requests that the speed benchmark sends, to Palmary and to the baseline alike."""

import http.client
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx

from benchmarks import palms
from palmary_models.terms import Band
from tests.service.harness import Api, eventually, ok
from tests.service.postgres import free_port

CONNECTIONS = 8


def genuine(n, bands=(Band.RED,)):
    """Return the subject and the files of the n-th probe, which is from a second visit."""
    shot, palm = divmod(n, 500)
    return str(palm), [(band.value, palms.visits(band)[palm][1][shot % 6]) for band in bands]


def stranger(n, bands=(Band.RED,)):
    """A palm of another data set."""
    return None, [
        (band.value, palms.visits(Band.WHITE)[n % 300][1][i]) for i, band in enumerate(bands)
    ]


def identify(api, probe, bands=(Band.RED,), checked=True):
    """Return a call that sends the n-th probe and, unless told not to, insists on the answer."""

    def call(n):
        subject, files = probe(n, bands)
        match = ok(api("POST", "/v1/identify", files=files))["match"]
        assert not checked or subject == (match and match["subject"]), f"probe {n} got {match}"

    return call


def enrol_real(api, bands):
    """Return a call that enrols the six first shots of the n-th real palm."""

    def call(n):
        files = [(band.value, file) for band in bands for file in palms.visits(band)[n][0]]
        ok(api("POST", "/v1/enrol", files=files, data={"subject": str(n)}), 201)

    return call


def requests_per_second(api, seconds=5):
    """Identify on several connections at once, with a client that takes little of the CPU."""
    requests = [api.http.build_request("POST", "/", files=genuine(n)[1]) for n in range(500)]
    key = {"authorization": f"Bearer {api.key}"}
    prepared = [(r.read(), {"content-type": r.headers["content-type"]} | key) for r in requests]
    deadline = time.monotonic() + seconds

    def send(first):
        count, url = 0, api.http.base_url
        with closing(http.client.HTTPConnection(url.host, url.port)) as connection:
            while time.monotonic() < deadline:
                connection.request("POST", "/v1/identify", *prepared[(61 * first + count) % 500])
                response = connection.getresponse()
                assert (response.status, bool(response.read())) == (200, True)
                count += 1
        return count

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return sum(pool.map(send, range(CONNECTIONS))) / seconds


@contextmanager
def baseline():
    """Serve the baseline on loopback."""
    port = free_port()
    process = subprocess.Popen([sys.executable, "-m", "benchmarks.baseline", str(port)])

    def ready():
        with suppress(httpx.ConnectError):
            return client.get("/readyz").is_success

    try:
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False
        ) as client:
            eventually(ready)
            yield Api(client, None)
    finally:
        process.kill()
        process.wait()
