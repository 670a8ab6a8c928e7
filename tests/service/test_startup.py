import socket
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from palmary.storage import tables
from tests.service.harness import eventually, files, ok, patched


def test_first_start_makes_private_files_and_a_restart_remembers(sqlite):
    server = sqlite.serve()
    assert str(sqlite.data / "admin.key") in server.output.read_text()
    assert server.api.key not in server.output.read_text()
    ok(server.api.enrol("ana", 1), 201)
    private = [sqlite.data, *sqlite.data.glob("*.key"), *sqlite.data.glob("palmary.db*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o700, 0o600}
    assert server.stop() == 0
    assert sqlite.serve().api.who(1) == "ana"


def test_only_a_start_that_compiles_says_so(sqlite_server, sqlite, tmp_path):
    warm = sqlite.serve()  # The shared server has filled the cache.
    assert warm.log("starting")
    assert "compil" not in warm.errors.read_text()
    cold = sqlite.launch(NUMBA_CACHE_DIR=str(tmp_path / "empty"))
    eventually(lambda: cold.log("compiling") or cold.output.read_text())
    assert len(cold.log("compiling")) == 1


def test_taken_port_is_answered_for_make_and_for_the_command(sqlite_server, sqlite):
    message = sqlite.run("serve", f"--port={urlsplit(sqlite_server.url).port}", status=1).stderr
    assert "make run PORT=" in message
    assert "palmary serve --port" in message
    assert f"PALMARY_URL={sqlite_server.url}\n" in sqlite_server.output.read_text()


def test_migrations_build_the_tables_that_the_code_expects(deployment):
    deployment.invoke("migrate")
    with deployment.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_failed_migration_leaves_nothing_behind(deployment):
    failing = patched(
        "from palmary.storage import migration, galleries\n"
        "def fail(*_): raise migration.OperatorError('halfway')\n"
        "galleries.create = fail"
    )
    assert "halfway" in deployment.run("migrate", command=failing, status=1).stderr
    with deployment.connect() as connection:
        assert inspect(connection).get_table_names() == []
    assert (
        "palmary migrate"
        in deployment.run("serve", "--port=0", status=1, PALMARY_MIGRATE="0").stderr
    )


def test_replicas_that_start_together_migrate_once(deployment):
    first, *others = [server.wait() for server in [deployment.launch() for _ in range(3)]]
    ok(first.api.enrol("ana", 1), 201)
    assert [other.api.who(1) for other in others] == ["ana", "ana"]
    assert deployment.count("galleries") == 1


def test_database_of_a_newer_release_is_refused_untouched(sqlite):
    sqlite.invoke("migrate")
    sqlite.sql("UPDATE alembic_version SET version_num = '9999'")
    before = (sqlite.data / "palmary.db").read_bytes()
    assert "newer release" in sqlite.run("serve", "--port=0", status=1).stderr
    assert (sqlite.data / "palmary.db").read_bytes() == before


def test_wrong_secret_key_stops_the_start_and_a_lost_one_is_not_replaced(sqlite):
    sqlite.invoke("migrate")
    wrong = sqlite.run("serve", "--port=0", status=1, PALMARY_SECRET_KEY="another")
    assert "secret key" in wrong.stderr
    (sqlite.data / "secret.key").unlink()
    assert "secret key" in sqlite.run("serve", "--port=0", status=1).stderr
    assert not (sqlite.data / "secret.key").exists()


def test_secret_is_read_from_a_file_as_an_editor_saves_it(sqlite, tmp_path):
    sqlite.invoke("migrate", PALMARY_SECRET_KEY="the secret")
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfthe secret\r\n")
    sqlite.invoke("migrate", PALMARY_SECRET_KEY_FILE=str(tmp_path / "secret"))


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("PALMARY_DATABASE_URL", "postgres://u:hunter2@127.0.0.1/x", "PALMARY_SECRET_KEY"),
        ("PALMARY_DATABASE_URL", "mysql://u:hunter2@127.0.0.1/x", "postgresql://"),
        ("PALMARY_QUEUE", "many", "PALMARY_QUEUE"),
        ("PALMARY_ADMIN_KEY_FILE", "no-such-file", "no-such-file"),
    ],
)
def test_faulty_setting_is_named(sqlite, variable, value, cause):
    message = sqlite.invoke("migrate", status=1, **{variable: value}).stderr
    assert cause in message
    assert "hunter2" not in message


def test_stop_lets_a_request_in_flight_finish(sqlite):
    server = sqlite.serve()
    address = "127.0.0.1", urlsplit(server.url).port
    form = httpx.Request("POST", server.url, files=files(1), data={"subject": "ana"})
    headers = {
        **form.headers,
        "authorization": f"Bearer {server.api.key}",
        "expect": "100-continue",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    def closed():
        with socket.socket() as newcomer:
            return newcomer.connect_ex(address)

    with socket.create_connection(address, timeout=60) as peer:
        peer.sendall(f"POST /v1/enrol HTTP/1.1\r\n{head}\r\n".encode())
        assert b" 100 " in peer.recv(4096)
        server.process.terminate()
        eventually(closed)
        peer.sendall(form.read())
        assert b" 201 " in peer.recv(4096)
    assert server.process.wait(60) == 0


@pytest.mark.parametrize("module", ["palmary.cli.main", "palmary.schemas"])
def test_help_and_schemas_load_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "sklearn", "numpy", "fastapi", "sqlalchemy"} & set(loaded)
