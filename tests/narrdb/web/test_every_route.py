"""The routes come from the URL table, so a new one is checked without being listed here."""

from base64 import b64encode

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import path

from annotations.actions.accounts import issue_token
from narrdb import urls
from tests.routes import routes

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE")
OPEN = {"/health", "/admin/login/", "/login/1/1/"}

pytestmark = pytest.mark.django_db


def is_refusal(response):
    if response.status_code == 302:
        return response.url.startswith("/admin/login/")
    return response.status_code == 401


def test_only_login_and_health_answer_a_stranger(client):
    addresses = {route.example for route in routes()}

    answered = {
        address
        for address in addresses
        for method in METHODS
        if not is_refusal(client.generic(method, address))
    }

    assert answered == OPEN
    assert {"/", "/api/v1/schema/", "/admin/auth/user/1/change/", "/charts.js"} <= addresses


def test_a_view_that_checks_nothing_is_closed(client, settings):
    class Site:
        urlpatterns = [path("new/", lambda request: HttpResponse("Secret")), *urls.urlpatterns]

    settings.ROOT_URLCONF = Site

    assert client.get("/new/").url == "/admin/login/?next=/new/"


def test_a_deactivated_member_is_a_stranger(client, annotator):
    client.force_login(annotator)
    headers = {"Authorization": f"Token {issue_token(annotator)}"}
    assert Client(headers=headers).get("/api/v1/").status_code == 200

    annotator.is_active = False
    annotator.save()

    assert is_refusal(client.get("/"))
    assert is_refusal(Client(headers=headers).get("/api/v1/"))


def test_the_api_takes_no_password(client, admin_user):
    basic = b64encode(b"admin:password").decode()

    assert is_refusal(client.get("/api/v1/", headers={"Authorization": f"Basic {basic}"}))
