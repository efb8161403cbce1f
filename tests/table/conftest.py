import pytest

from tests.serving import serving
from tests.table.clients import INSTANT, Client


@pytest.fixture(scope="session")
def server():
    with serving(paces=INSTANT) as running:
        yield running


@pytest.fixture
def client(server):
    with Client(server[0]) as client:
        yield client


@pytest.fixture
def lobby(server):
    return server[1]
