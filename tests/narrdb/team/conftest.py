import pytest
from django.test import Client

from tests.books import make_user


@pytest.fixture
def second(db):
    return make_user("second", "add_label")


@pytest.fixture
def as_user(db):
    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in
