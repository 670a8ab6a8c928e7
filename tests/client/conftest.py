import socket

import pytest

import palmary
from palmary_models.terms import Band
from tests.service.harness import png


@pytest.fixture
def gallery(sqlite_server):
    return sqlite_server.api.new_gallery().gallery


@pytest.fixture
def client(sqlite_server, gallery):
    key = sqlite_server.api.key
    with palmary.Client(sqlite_server.url, key=key, gallery=gallery, timeout=120) as made:
        yield made


@pytest.fixture
def palm_file(tmp_path):
    def write(palm, shot=0, band="white"):
        path = tmp_path / f"pälm {palm}-{shot}-{band}.png"
        path.write_bytes(png(palm, shot, Band(band)))
        return path

    return write


@pytest.fixture
def closed_url():
    """A port of the test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
