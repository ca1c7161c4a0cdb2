"""Only a book's own deletion page, which counts the labels first, can remove any."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import ProtectedError

from analysis.errors import UserError
from annotations.actions.ingest import Ingest
from annotations.actions.metadata import change_collection
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Collection, Label
from narrdb.sample import STORY


@pytest.fixture
def label(book, annotator):
    return label_speaker(book, book.turns.first().span, "The Tide", user=annotator)


def test_no_other_page_or_route_removes_a_label(admin_client, book, annotator, label):
    change_collection("Shelf", [book])
    sure = {"post": "yes"}
    admin_client.post(f"/admin/annotations/collection/{Collection.objects.get().pk}/delete/", sure)
    assert not Collection.objects.exists()

    user = admin_client.post(f"/admin/auth/user/{annotator.pk}/delete/", sure)
    bulk = {"action": "delete_selected", "_selected_action": annotator.pk}
    users = admin_client.post("/admin/auth/user/", bulk | sure)
    character = f"/admin/annotations/character/{label.value_entity_id}/delete/"

    assert {user.status_code, users.status_code} <= {200, 403}
    assert admin_client.post(character, sure).status_code == 403
    for route in ("books/", f"books/{book.slug}/", "labels/"):
        assert admin_client.delete(f"/api/v1/{route}").status_code == 405
    assert list(Label.objects.all()) == [label]


def test_no_import_replaces_a_labelled_book(book, label):
    (other_text,) = Ingest(slug=book.slug).add_file("new.txt", b"It rained.")
    (other_form,) = Ingest(form="play").add_file("same.txt", STORY.read_bytes())

    assert "Another book has the slug" in other_text.refusal
    assert not other_form.added or other_form.added.book == book
    assert list(Label.objects.all()) == [label]


def test_nor_does_a_script_or_a_migration(book, label):
    with pytest.raises(ProtectedError):
        Book.objects.all().delete()
    with pytest.raises(UserError, match="every label, and there are 1"):
        import_module("annotations.migrations.0003_append_only_labels").keep_labels(apps, None)


def test_djangos_flush_is_refused(installation):
    result = installation.run("flush", "--noinput")

    assert (result.returncode, "every label" in result.stderr) == (1, True)
    assert not installation.server.data.exists()
