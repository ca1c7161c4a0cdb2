import io

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from rest_framework.authtoken.models import Token

from annotations.actions.accounts import hash_token, issue_token

OLD, NEW = "an old passphrase", "a new passphrase"


def works(token):
    return Client().get("/api/v1/", headers={"Authorization": f"Token {token}"}).status_code == 200


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada", password=OLD, is_staff=True)


def test_only_a_hash_is_stored_and_the_hash_opens_nothing(ada, admin_client):
    token = issue_token(ada)
    stored = Token.objects.get().key

    assert works(token)
    assert not any(map(works, (stored, stored.split()[1])))
    assert token[:12] not in stored
    assert "ada" in admin_client.get("/admin/authtoken/tokenproxy/").text
    assert admin_client.get("/admin/authtoken/tokenproxy/add/").status_code == 403
    admin_client.post(f"/admin/authtoken/tokenproxy/{ada.pk}/delete/", {"post": "yes"})
    assert not works(token)


def printed(*options):
    out = io.StringIO()
    call_command("token", "ada", *options, stdout=out)
    return out.getvalue().strip()


def test_the_command_prints_one_token_and_keeps_an_earlier_random_one_working(ada):
    random = Token.generate_key()
    Token.objects.create(user=ada, key=hash_token(random))

    derived = printed()

    assert printed() == derived != random
    assert (works(random), works(derived)) == (True, True)
    assert not any(map(works, (derived[:8] + random[8:], "f" * 40, derived + "0")))
    new = printed("--new")
    assert list(map(works, (random, derived, new))) == [False, False, True]


def test_a_token_outlives_its_secret_key_without_which_it_cannot_be_derived(ada, settings):
    token = printed()
    settings.SECRET_KEY = "another"

    assert printed() != token
    assert (works(token), works(printed())) == (True, True)


@pytest.mark.parametrize("box", ["is_staff", "is_active"])
def test_unticking_a_box_ends_the_token_for_good_and_the_session(ada, client, box):
    token = issue_token(ada)
    client.force_login(ada)
    User.objects.update(**{box: False})
    assert (works(token), client.get("/api/v1/").status_code) == (False, 401)

    User.objects.update(**{box: True})
    for ticked in (False, True):
        setattr(ada, box, ticked)
        ada.save()
    assert not works(token)


@pytest.mark.parametrize("route", ["own", "admin", "disabled", "command"])
def test_a_new_password_ends_the_token_and_other_sessions(ada, admin_client, monkeypatch, route):
    token, own, other = issue_token(ada), Client(), Client()
    own.force_login(ada)
    other.force_login(ada)
    if route == "own":
        form = {"old_password": OLD, "new_password1": NEW, "new_password2": NEW}
        own.post("/admin/password_change/", form)
    elif route == "command":
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
        call_command("changepassword", "ada", stdout=io.StringIO())
    else:
        form = {"password1": NEW, "password2": NEW, "usable_password": "true"}
        if route == "disabled":
            form = {"usable_password": "false", "unset-password": "1"}
        admin_client.post(f"/admin/auth/user/{ada.pk}/password/", form)

    assert (works(token), other.get("/api/v1/").status_code) == (False, 401)


def test_a_first_password_and_a_rehashed_one_keep_the_token(db):
    reader = User.objects.create_user("bo", is_staff=True)
    token = issue_token(reader)
    reader.password = first = make_password(OLD, salt="short")
    reader.save()

    assert Client().login(username=reader.username, password=OLD)
    assert User.objects.get().password != first
    assert works(token)
