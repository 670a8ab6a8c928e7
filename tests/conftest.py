"""Fixtures for any test that needs a running service."""

import os

import pytest

from tests.service.harness import Api, Deployment
from tests.service.postgres import Postgres, find_programs


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of the tests' own, on loopback."""
    programs = find_programs()
    if not programs:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with Postgres(programs) as server:
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def kind_of_database(request):
    return request.param


@pytest.fixture
def sqlite(tmp_path):
    """An empty database with default settings, on which a test starts its own processes."""
    with Deployment(tmp_path / "sqlite") as made:
        yield made


@pytest.fixture
def postgresql(tmp_path, postgres):
    """The same, on PostgreSQL."""
    with Deployment(tmp_path / "postgresql", postgres.new_database()) as made:
        yield made


@pytest.fixture
def deployment(request, kind_of_database):
    """Each of those two in turn."""
    return request.getfixturevalue(kind_of_database)


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("shared")) as made:
        yield made.serve()


@pytest.fixture(scope="session")
def postgresql_server(tmp_path_factory, postgres):
    with Deployment(tmp_path_factory.mktemp("shared"), postgres.new_database()) as made:
        yield made.serve()


@pytest.fixture(scope="module")
def server(request, kind_of_database):
    """A `palmary serve` that tests share, on each kind of database in turn."""
    return request.getfixturevalue(f"{kind_of_database}_server")


@pytest.fixture
def api(server) -> Api:
    """The shared server, with the admin key and a new gallery."""
    return server.api.new_gallery()
