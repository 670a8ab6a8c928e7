import pytest

import palmary
from palmary_models.terms import Band
from tests.service.harness import Deployment, png


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("client")) as made:
        yield made.serve()


@pytest.fixture
def gallery(service):
    return service.api.new_gallery().gallery


@pytest.fixture
def client(service, gallery):
    with palmary.Client(service.url, key=service.api.key, gallery=gallery, timeout=120) as made:
        yield made


@pytest.fixture
def palm_file(tmp_path):
    def write(palm, shot=0, band="white"):
        path = tmp_path / f"pälm {palm}-{shot}-{band}.png"
        path.write_bytes(png(palm, shot, Band(band)))
        return path

    return write
