import pytest


@pytest.fixture
def api(client, reader):
    client.force_login(reader)
    return client
