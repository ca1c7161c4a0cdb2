import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.books import delete_book, move_body
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Chunk, Label


def test_the_same_text_makes_one_book(add_text):
    assert add_text("Once.", collection="A") == add_text("Once.", title="Other", collection="B")
    assert [c.name for c in Book.objects.get().collections.all()] == ["A", "B"]


def test_slugs(add_text):
    titles = ["Émile", "Emile", "戦争"]
    assert [add_text(title, title=title).slug for title in titles] == ["emile", "emile-2", "book"]
    with pytest.raises(UserError, match="Another book"):
        add_text("New.", slug="emile")
    with pytest.raises(UserError, match="letters, digits"):
        add_text("New.", slug="a/b")


def test_deleting_needs_the_number_of_labels(book, curator):
    for name in ("One", "Two"):
        label_speaker(book, book.turns.first().span, name, user=curator)
    with pytest.raises(UserError, match="has 2 labels"):
        delete_book(book, user=curator)
    delete_book(book, user=curator, labels=2)
    assert [model.objects.count() for model in (Book, Label, Chunk)] == [0, 0, 0]


def test_deleting_a_book_reads_no_table_once_for_each_row(db):
    unindexed = """SELECT conname FROM pg_constraint WHERE contype = 'f' AND NOT EXISTS (
        SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1] AND indpred IS NULL
    )"""
    with connection.cursor() as cursor:
        cursor.execute(unindexed)
        assert cursor.fetchall() == []


def test_the_body_must_hold_text(add_text, curator):
    book = add_text("One.   Two.")
    for body in (Span(3, 3), Span(0, 99), Span(4, 6)):
        with pytest.raises(UserError):
            move_body(book, body, user=curator)


def test_annotators_cannot_manage_books(add_text, annotator):
    book = add_text("One. Two.")
    for action in (
        lambda: add_text("New.", user=annotator),
        lambda: move_body(book, Span(0, 4), user=annotator),
        lambda: delete_book(book, user=annotator),
    ):
        with pytest.raises(PermissionDenied):
            action()
