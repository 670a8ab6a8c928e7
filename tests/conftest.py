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


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Makes an empty database, of each kind in turn, and returns its settings."""
    if request.param == "sqlite":
        return dict
    return request.getfixturevalue("postgres").new_database


@pytest.fixture
def deployment(tmp_path, new_database):
    """An empty database of each kind, on which a test starts its own processes."""
    with Deployment(tmp_path, new_database()) as made:
        yield made


@pytest.fixture
def sqlite(tmp_path):
    """The same, with default settings only."""
    with Deployment(tmp_path / "sqlite") as made:
        yield made


@pytest.fixture
def postgresql(tmp_path, postgres):
    """The same, on PostgreSQL only."""
    with Deployment(tmp_path / "postgresql", postgres.new_database()) as made:
        yield made


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_database):
    """One `palmary serve` on each kind of database, which tests share."""
    with Deployment(tmp_path_factory.mktemp("shared"), new_database()) as made:
        yield made.serve()


@pytest.fixture
def api(server) -> Api:
    """The shared server, with the admin key and a new gallery."""
    return server.api.new_gallery()
