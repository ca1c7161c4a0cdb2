from copy import deepcopy
from datetime import timedelta
from threading import Barrier, Event

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client
from playwright.sync_api import expect

from annotations.actions.accounts import issue_token, revoke_token
from annotations.actions.undo import undo
from annotations.kinds.alias import give_alias
from annotations.kinds.speaker import label_speaker
from annotations.models import Axis, Study, Submission
from narrdb.web import idempotency
from tests.books import who
from tests.forms import fields_of

MEMBERS = "/team/members/"
PASSWORD = "a long way round"
SUBMIT_TWICE = """({form}) => {
    const sent = [];
    addEventListener("submit", event => sent.push(!event.defaultPrevented));
    form.requestSubmit();
    form.requestSubmit();
    return sent;
}"""
PATIENCE = 30  # seconds; generous, because CI shares its cores
expect.set_options(timeout=PATIENCE * 1000)


def wait(**time):
    Submission.objects.update(answered=F("answered") - timedelta(**time))


def page_key(client):
    return fields_of(client.get(MEMBERS), "csrfmiddlewaretoken")


def test_a_reload_shows_the_login_link_which_the_database_cannot(admin_client):
    fields = page_key(admin_client) | {"name": "ada", "role": "reader"}
    link = admin_client.post(MEMBERS, fields).context["link"]
    admin_client.post("/token/", page_key(admin_client))
    wait(hours=1)

    assert link in admin_client.post(MEMBERS, fields).text
    assert not any(b"login" in bytes(row.answer) for row in Submission.objects.all())
    other = Client()
    other.force_login(User.objects.create_superuser("other"))
    assert "ada already" in other.post(MEMBERS, fields).text

    wait(days=1)
    assert "ada already" in admin_client.post(MEMBERS, fields).text
    assert Submission.objects.count() == 1


def test_a_page_may_say_the_same_again_on_purpose(admin_client, admin_user, book, curator):
    mrs, key = who(book, "Mrs. Penhallow"), page_key(admin_client)
    address = f"/books/sample/cast/{mrs.pk}/gender/"

    def say(gender, key=key):
        admin_client.post(address, key | {"gender": gender}, headers={"HX-Request": "true"})
        mrs.refresh_from_db()
        return mrs.gender

    assert [say("male"), say("female"), say("male")] == ["male", "female", "male"]
    assert say("female", page_key(admin_client)) == "female"
    assert say("male") == "male"
    # Review and the API send no form, and a curator may undo it too.
    for user in (admin_user, curator):
        undo(book.edits.first(), user=user)
        assert say("male") == "male"


def test_a_refusal_is_not_kept(client, book, reader):
    client.force_login(reader)
    fields = page_key(client) | {"author_gender": "female"}
    assert client.post("/books/sample/characters/", fields).status_code == 403

    User.objects.update(is_superuser=True)

    assert client.post("/books/sample/characters/", fields).status_code == 302


def test_the_api_takes_an_idempotency_key(book, curator):
    api = Client(headers={"Authorization": f"Token {issue_token(curator)}"})

    def assign(key="", **more):
        body = {"book": book.slug, "annotators": ["curator"], **more}
        headers = {"Idempotency-Key": key}
        return api.post("/api/v1/assignments/", body, "application/json", headers=headers)

    first = assign("one")
    wait(hours=1)
    assert (first.status_code, assign("one").json()) == (201, first.json())
    assert assign("one", blind=True).status_code == 422
    assert book.assignments.count() == 1
    assert [assign(key).status_code for key in ("two", "", "")] == [201] * 3
    assert book.assignments.count() == 4

    sheet = {"file": SimpleUploadedFile("a.txt", book.text[:3000].encode())}
    uploads = [
        api.post("/api/v1/books/", deepcopy(sheet), headers={"Idempotency-Key": "three"})
        for _ in range(2)
    ]
    assert [(one.status_code, one.json()) for one in uploads] == [(201, uploads[0].json())] * 2
    revoke_token(curator)
    assert assign("one").status_code == 401


@pytest.fixture
def double_click(page, monkeypatch):
    """Presses a button twice, and holds the first request until the second has reached the lock."""
    arrived, both, holding = Event(), Barrier(2, timeout=PATIENCE), idempotency.holding

    def together(name):
        arrived.set()
        both.wait()
        return holding(name)

    def press(name):
        button = page.get_by_role("button", name=name, exact=True)
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        arrived.clear()
        with monkeypatch.context() as patch, page.expect_event("load"):
            patch.setattr(idempotency, "holding", together)
            page.mouse.click(box["x"] + 5, box["y"] + 5)
            assert arrived.wait(PATIENCE)
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert not both.broken

    return press


def test_double_clicks_in_a_browser(page, live_server, double_click, book, admin_client, annotator):
    for turn, name in zip(book.turns.all(), ("Ada", "Bea"), strict=False):
        label_speaker(book, turn.span, name, user=annotator)
    ada, bea = who(book, "Ada"), who(book, "Bea")
    give_alias(ada, "the Skipper", user=annotator)
    site, cast = live_server.url, f"{live_server.url}/books/sample/characters/"
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": site}])
    body, edits = page.locator("body"), book.edits.filter(user__username="admin")

    page.goto(f"{site}/studies/new/arcs/")
    double_click("Run the study")
    assert page.url == f"{site}/studies/{Study.objects.get().pk}/"

    page.goto(f"{site}/books/sample/team/")
    page.get_by_label("annotator", exact=True).check()
    double_click("Assign")
    assert book.assignments.count() == 1

    page.goto(f"{site}/axes/new/")
    for name, value in (("name", "sea"), ("positive", "sea"), ("negative", "mud")):
        page.fill(f"[name={name}]", value)
    double_click("Build it and score the books")
    expect(body).to_contain_text("The books are being scored")
    assert Axis.objects.filter(name="sea").count() == 1

    page.goto(f"{cast}change/?change=merge&id={ada.pk}&id={bea.pk}&into={ada.pk}")
    double_click("Merge")
    expect(body).to_contain_text("Merged Bea into Ada")
    expect(body).not_to_contain_text("Nothing was saved")

    page.goto(f"{cast}{ada.pk}/")
    double_click("Split off the Skipper")
    expect(body).to_contain_text("Split the Skipper off Ada")
    expect(body).not_to_contain_text("Nothing was saved")
    double_click("Female")
    page.fill("#name", "Adela")
    double_click("Rename")
    assert edits.count() == 4
    double_click("Undo")
    ada.refresh_from_db()
    assert (ada.name, ada.gender, edits.count()) == ("Ada", "female", 5)

    page.goto(site + MEMBERS)
    page.fill("[name=name]", "cleo")
    double_click("Add")
    link = page.get_by_label("Login link for cleo").input_value()
    page.reload()
    expect(page.get_by_label("Login link for cleo")).to_have_value(link)

    page.context.clear_cookies()
    page.goto(link)
    first = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    for fields in (first, {**first, "old_password": PASSWORD}):
        page.goto(f"{site}/admin/password_change/")
        for name, value in fields.items():
            page.fill(f"[name={name}]", value)
        with page.expect_event("load"):
            sent = page.locator("[name=new_password1]").evaluate(SUBMIT_TWICE)
        assert sent == [True, False]
        assert "password_change/done" in page.url or page.url == f"{site}/"
    assert Client().login(username="cleo", password=PASSWORD)
