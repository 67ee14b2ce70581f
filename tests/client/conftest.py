import secrets

import pytest

from facemotion import Client


@pytest.fixture
def client(server):
    """In a new collection."""
    with Client(server.url, server.key) as admin:
        yield admin.using(admin.create_collection(secrets.token_hex(6)).id)
