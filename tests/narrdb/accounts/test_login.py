import io

import pytest
from django.contrib.auth import get_user
from django.test import Client

from narrdb.accounts.login import ensure_administrator, login_path
from narrdb.management.commands import serve

pytestmark = pytest.mark.django_db


def test_the_password_is_given_once():
    user, password = ensure_administrator()

    assert user.username == "admin"
    assert user.check_password(password)
    assert ensure_administrator() == (user, None)


def test_an_annotator_called_admin_gains_no_rights(django_user_model):
    annotator = django_user_model.objects.create_user("admin")

    user, _ = ensure_administrator()

    annotator.refresh_from_db()
    assert (user.username, annotator.is_superuser) == ("admin2", False)


def test_a_link_works_once():
    user, _ = ensure_administrator()
    link, first, second = login_path(user), Client(), Client()

    first.get(link)
    refused = second.get(link, follow=True)

    assert get_user(first) == user
    assert not get_user(second).is_authenticated
    assert "has been used" in refused.text


def test_a_link_is_for_one_user_only(client, django_user_model):
    user, _ = ensure_administrator()
    other = django_user_model.objects.create_superuser("other")

    client.get(login_path(user).replace(f"/{user.pk}/", f"/{other.pk}/"))

    assert not get_user(client).is_authenticated


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_is_shown_a_password(db, django_user_model, is_terminal):
    out = io.StringIO()
    out.isatty = lambda: is_terminal
    serve.Command(stdout=out)._welcome("http://localhost")

    admin = django_user_model.objects.get()
    shown = out.getvalue().partition("Password: ")[2].split()[0]
    assert admin.check_password(shown) == admin.has_usable_password() == is_terminal
