import pytest
from django.apps import apps
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Label


def address(book, page="change"):
    return f"/admin/annotations/book/{book.pk}/{page}/"


def edited(book, **changes):
    names = ("title", "author", "author_gender", "body_start", "body_end")
    return {name: getattr(book, name) for name in names} | changes


@pytest.fixture
def label(book, annotator):
    return label_speaker(book, book.quotations.first().span, "Ada", user=annotator)


def test_metadata_is_saved_without_the_workers_columns(admin_client, book):
    with CaptureQueriesContext(connection) as queries:
        admin_client.post(address(book), edited(book, year=1901))

    (update,) = (q["sql"] for q in queries if q["sql"].startswith('UPDATE "annotations_book"'))
    assert "status" not in update
    assert Book.objects.get().year == 1901


def test_moving_the_body_recounts_and_queues(admin_client, book):
    end = book.body_start + 300
    admin_client.post(address(book), edited(book, body_end=end, title="Cut"))

    book.refresh_from_db()
    assert (book.title, book.body_end, book.status) == ("Cut", end, "queued")
    assert book.words == len(book.text[book.body_start : end].split())


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(9, 3, "must start before"), (0, 999, "must start before"), (4, 5, "no text between")],
)
def test_a_bad_body_saves_nothing(admin_client, add_text, start, end, cause):
    book = add_text("Rain fell all day.", title="Rain")
    changes = edited(book, title="Snow", body_start=start, body_end=end)

    assert cause in admin_client.post(address(book), changes, follow=True).text
    assert Book.objects.values_list("title", "body_start").get() == ("Rain", 0)


def test_deletion_needs_the_current_number_of_labels(admin_client, book, label):
    assert "has 1 label made by people" in admin_client.get(address(book, "delete")).text

    admin_client.post(address(book, "delete"), {"labels": 0})
    admin_client.post(address(book, "delete"), {"post": "yes"})
    bulk = {"action": "delete_selected", "_selected_action": book.pk, "post": "yes"}
    admin_client.post("/admin/annotations/book/", bulk)
    assert Label.objects.exists()

    admin_client.post(address(book, "delete"), {"labels": 1})
    assert not Book.objects.exists()


def test_an_annotator_cannot_change_or_delete_a_book(client, annotator, book):
    client.force_login(annotator)
    assert client.post(address(book), edited(book, title="Mine")).status_code == 403
    assert client.post(address(book, "delete"), {"labels": 0}).status_code == 403


def test_not_even_a_superuser_edits_a_label(admin_client, label):
    for page in ("change", "delete"):
        response = admin_client.post(f"/admin/annotations/label/{label.pk}/{page}/", {"post": "y"})
        assert response.status_code == 403


def test_a_reader_can_open_every_list_and_row(client, reader, full_tables):
    client.force_login(reader)
    for model in filter(admin.site.is_registered, apps.get_app_config("annotations").get_models()):
        listing = f"/admin/annotations/{model._meta.model_name}/"
        for page in (listing, f"{listing}?q=a", f"{listing}{model.objects.first().pk}/change/"):
            assert client.get(page).status_code == 200, page
    assert client.get("/admin/auth/user/").status_code == 403


@pytest.mark.parametrize("model", ["auth/user", "auth/group"])
def test_account_pages_open(admin_client, model):
    assert admin_client.get(f"/admin/{model}/").status_code == 200
    assert admin_client.get(f"/admin/{model}/add/").status_code == 200
