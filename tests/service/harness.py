"""Real `palmary` processes on loopback, and a thin way to call them."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from urllib.parse import quote

import httpx
import sqlalchemy
from typer.testing import CliRunner

from palmary.cli.main import app
from palmary.storage import engines
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band

PALMARY = [Path(sys.executable).with_name("palmary")]
PATIENCE = 400  # seconds; the first start compiles the kernels

png = cache(synthetic_png)


def eventually(condition):
    """Wait until the condition gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def ok(response, status=200):
    """Return the body of a reply that must have this status."""
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def problem(response, status, kind):
    """Return the body of a reply that must be this problem document."""
    body = ok(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert (body["type"], body["status"]) == (f"urn:palmary:problem:{kind}", status), body
    return body


def files(palm, shots=(0,), bands=(Band.WHITE,)):
    return [
        (str(band), (f"{palm}-{shot}.png", png(palm, shot, Band(band))))
        for band in bands
        for shot in shots
    ]


@dataclass(frozen=True)
class Api:
    """One server, as seen with one key, in one gallery."""

    http: httpx.Client
    key: str | None
    gallery: str | None = None

    def __call__(self, method, path, params=(), headers=(), **more):
        params = ({"gallery": self.gallery} if self.gallery else {}) | dict(params)
        headers = ({"authorization": f"Bearer {self.key}"} if self.key else {}) | dict(headers)
        return self.http.request(method, path, params=params, headers=headers, **more)

    def enrol(self, subject, palm, shots=(0,), bands=(Band.WHITE,), headers=(), **fields):
        data = {"subject": subject, **fields}
        return self("POST", "/v1/enrol", (), headers, files=files(palm, shots, bands), data=data)

    def identify(self, palm, shot=9, bands=(Band.WHITE,), **fields):
        return self("POST", "/v1/identify", files=files(palm, [shot], bands), data=fields)

    def verify(self, subject, palm, bands=(Band.WHITE,), **fields):
        data = {"subject": subject, **fields}
        return self("POST", "/v1/verify", files=files(palm, [9], bands), data=data)

    def who(self, palm, shot=9):
        """Return the name that a palm gets, if any."""
        match = ok(self.identify(palm, shot))["match"]
        return match and match["subject"]

    def subject(self, method, name, **more):
        return self(method, f"/v1/subjects/{quote(name, safe='')}", **more)

    def subjects(self, **query):
        """Return every subject, page after page."""
        page = ok(self("GET", "/v1/subjects", query))
        rest = page["next_cursor"] and self.subjects(**query | {"cursor": page["next_cursor"]})
        return page["items"] + (rest or [])

    def names(self, **query):
        return [item["subject"] for item in self.subjects(**query)]

    def retrain(self):
        return ok(self("POST", "/v1/admin/retrain", {"wait": "true"}))["bands"]

    def models(self):
        return ok(self("GET", "/v1/admin/model"))["bands"]

    def new_gallery(self, **fields):
        made = {"name": secrets.token_hex(6), **fields}
        ok(self("POST", "/v1/admin/galleries", json=made), 201)
        return replace(self, gallery=made["name"])

    def new_key(self, *scopes, **fields):
        """Return the API as a new key sees it, and the key's id."""
        made = ok(self("POST", "/v1/admin/keys", json={"scopes": scopes, **fields}), 201)
        return replace(self, key=made["key"]), made["id"]


class Server:
    """One `palmary serve`."""

    def __init__(self, deployment, command, settings):
        self.deployment = deployment
        self.output = deployment.folder / f"{len(deployment.servers)}.out"
        self.errors = self.output.with_suffix(".log")
        self.api = None
        with self.output.open("w") as output, self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                [*command, "serve", "--port", "0"],
                env=deployment.environment(settings),
                stdout=output,
                stderr=errors,
            )

    def wait(self):
        self.url = eventually(self._announced_url)
        key = (self.deployment.data / "admin.key").read_text().strip()
        self.api = Api(httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False), key)
        return self

    def log(self, event):
        lines = self.errors.read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        """Suspend the process, at a moment when it holds no lock in PostgreSQL."""
        busy = "SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction'"
        self.process.send_signal(signal.SIGSTOP)
        while self.deployment.sql(busy):
            self.process.send_signal(signal.SIGCONT)
            time.sleep(0.05)
            self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)

    def _announced_url(self):
        assert self.process.poll() is None, self.errors.read_text()
        found = re.search(r"serving at (\S+)\n", self.output.read_text())
        return found and found[1]


class Deployment:
    """A data folder and a database, with the processes that were started on them."""

    def __init__(self, folder, settings=()):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.data = folder / "data"
        self.settings = {"PALMARY_DATA_DIR": str(self.data), **dict(settings)}
        self.servers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.kill()
            if server.api:
                server.api.http.close()

    def environment(self, settings=()):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PALMARY_")}
        return inherited | self.settings | dict(settings)

    def launch(self, command=PALMARY, **settings):
        self.servers.append(Server(self, command, settings))
        return self.servers[-1]

    def serve(self, command=PALMARY, **settings):
        return self.launch(command, **settings).wait()

    def run(self, *arguments, status=0, command=PALMARY, **settings):
        """Run a command, which must end with this status, in a process of its own."""
        done = subprocess.run(
            [*command, *arguments],
            env=self.environment(settings),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def invoke(self, *arguments, status=0, input=None, **settings):
        """Run it in this process instead, which spares a second or two of imports."""
        unset = dict.fromkeys(name for name in os.environ if name.startswith("PALMARY_"))
        variables = unset | self.settings | settings
        words = list(map(str, arguments))
        done = CliRunner().invoke(app, words, input, variables, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    @contextmanager
    def connect(self):
        """Open the database behind the service's back."""
        url = self.settings.get("PALMARY_DATABASE_URL", f"sqlite:///{self.data}/palmary.db")
        engine = sqlalchemy.create_engine(engines.parse_url(url), poolclass=sqlalchemy.NullPool)
        with engine.begin() as connection:
            yield connection

    def sql(self, statement, **values):
        with self.connect() as connection:
            result = connection.execute(sqlalchemy.text(statement), values)
            return result.all() if result.returns_rows else None

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]


def patched(code):
    """Return a `palmary` command that runs some code first."""
    return [sys.executable, "-c", f"{code}\nfrom palmary.cli.main import app\napp()"]
