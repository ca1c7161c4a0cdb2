from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client

from annotations.models import LoginAttempt
from narrdb.accounts import login_throttling
from narrdb.accounts.login import login_path
from narrdb.accounts.login_throttling import MAX_FAILURES, WINDOW

RIGHT, REFUSED, BARRED = 302, 200, 429
HOME, ABROAD, PROXY = "192.0.2.1", "198.51.100.7", "203.0.113.9"


@pytest.fixture(autouse=True)
def ada(db):
    return User.objects.create_user("ada", password="right", is_staff=True)


def log_in(password="right", name="ada", address=HOME, browser=None, **headers):
    form = {"username": name, "password": password}
    response = (browser or Client()).post("/admin/login/", form, REMOTE_ADDR=address, **headers)
    return response.status_code


def guess(**how):
    assert {log_in("wrong", **how) for _ in range(MAX_FAILURES)} == {REFUSED}


def test_guessing_bars_even_the_right_password_for_a_while(client):
    guess()

    form = {"username": " ａda ", "password": "right"}
    response = client.post("/admin/login/", form, REMOTE_ADDR=HOME)

    assert response.status_code == BARRED
    assert "Try again in 15 minutes." in response.text
    assert 0 < int(response["Retry-After"]) <= WINDOW.seconds
    LoginAttempt.objects.update(created=F("created") - WINDOW)
    assert log_in() == RIGHT
    assert not LoginAttempt.objects.exists()


def test_a_guesser_bars_nobody_else(ada):
    User.objects.create_user("bo", password="right", is_staff=True)
    known = Client()
    log_in(browser=known)
    known.post("/admin/logout/")

    guess()

    assert log_in(name="bo") == log_in(address=ABROAD) == log_in(browser=known) == RIGHT
    ada.refresh_from_db()
    assert Client().get(login_path(ada), REMOTE_ADDR=HOME).url == "/"
    assert log_in() == BARRED


def test_a_known_browser_has_tries_for_its_own_account_only():
    User.objects.create_user("bo", password="right", is_staff=True)
    known = Client()
    log_in(name="bo", browser=known)
    guess()

    assert log_in(browser=known) == BARRED
    guess(name="bo", browser=known)
    assert log_in(name="bo", browser=known) == BARRED


def test_a_new_password_makes_a_known_browser_a_stranger():
    owner = User.objects.create_user("bo", password="right", is_staff=True)
    known = Client()
    log_in(name="bo", browser=known)
    owner.set_password("right")
    owner.save()
    guess(name="bo")

    assert log_in(name="bo", browser=known) == BARRED


def test_a_sweep_of_names_is_barred_though_it_logs_in_between(monkeypatch):
    monkeypatch.setattr(login_throttling, "MAX_FROM_ADDRESS", 2)

    answers = [log_in(name="a\0"), log_in(), log_in(name="b" * 9999), log_in(name="c")]

    assert answers == [REFUSED, RIGHT, REFUSED, BARRED]


def test_guesses_from_many_addresses_add_up(monkeypatch):
    monkeypatch.setattr(login_throttling, "MAX_ON_ACCOUNT", 2)

    answers = [log_in("wrong", address=f"192.0.2.{number}") for number in range(3)]

    assert answers == [REFUSED, REFUSED, BARRED]


def test_only_what_the_proxy_says_of_an_address_counts(settings):
    settings.NARRDB_PROXIES = [ip_network(PROXY)]

    guess(address=PROXY, HTTP_X_FORWARDED_FOR=f"{ABROAD}, {HOME}")

    assert log_in(address=PROXY, HTTP_X_FORWARDED_FOR=f"10.0.0.1, {HOME}") == BARRED
    assert log_in(address=HOME, HTTP_X_FORWARDED_FOR=ABROAD) == BARRED
    assert log_in(address=PROXY, HTTP_X_FORWARDED_FOR=ABROAD) == RIGHT


def test_a_proxy_that_names_no_client_is_not_barred_as_a_whole(settings, monkeypatch):
    settings.NARRDB_PROXIES = [ip_network(PROXY)]
    monkeypatch.setattr(login_throttling, "MAX_FROM_ADDRESS", 2)

    guess(name="nobody", address=PROXY)

    assert log_in(address=PROXY) == RIGHT


def test_an_ipv6_network_is_one_address():
    guess(address="2001:db8::1")

    assert log_in(address="2001:db8::2") == BARRED
    assert log_in(address="2001:db8:0:1::1") == RIGHT


def test_links_are_limited(client, ada):
    for _ in range(MAX_FAILURES):
        assert client.get(f"/login/{ada.pk}/guess/").url == "/admin/login/"

    assert client.get(login_path(ada)).status_code == BARRED


def test_the_old_password_cannot_be_guessed_at_either(client, ada):
    client.force_login(ada)

    def change(old):
        form = {"old_password": old, "new_password1": "a lamp 42", "new_password2": "a lamp 42"}
        return client.post("/admin/password_change/", form).status_code

    assert change("right") == RIGHT
    assert {change("wrong") for _ in range(MAX_FAILURES)} == {REFUSED}
    assert change("a lamp 42") == BARRED


@pytest.mark.django_db(transaction=True)
def test_guesses_on_connections_of_their_own_share_one_count():
    def alone(_):
        try:
            return log_in("wrong")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(alone, range(8)))

    assert sorted(answers) == [REFUSED] * MAX_FAILURES + [BARRED] * (8 - MAX_FAILURES)
