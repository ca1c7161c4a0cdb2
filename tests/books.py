"""Fixtures: books and the people who label them."""

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client

from analysis.document.spans import Span
from analysis.readers.document import Document
from annotations.actions.books import add_book
from annotations.actions.metadata import add_description, change_collection
from annotations.actions.tags import define_tag
from annotations.actions.team import add_comment, assign
from annotations.character_names import find_character
from annotations.kinds.relation import label_relation
from annotations.kinds.speaker import label_speaker
from annotations.kinds.type import label_type
from annotations.models import AxisBuild, Book, Description, Lexicon, StudyTable
from narrdb.benchmarks.scratch import pretend_analysed  # noqa: F401
from narrdb.pipeline.memory import forget_books
from narrdb.pipeline.runner import bring_up_to_date
from narrdb.sample import add_sample
from narrdb.studies import running
from tests import snapshots
from tests.predictions import add_set


@pytest.fixture(autouse=True)
def _no_remembered_books():
    """A restored snapshot looks like the book that the last test changed."""
    forget_books()


@pytest.fixture(scope="session")
def snapshot():
    return {}


@pytest.fixture
def book(db, snapshot):
    """The sample story, analysed by the real models, once for all tests that begin with it."""
    if not snapshots.is_empty():
        return rerun(add_sample())
    if snapshot:
        snapshots.restore(snapshot)
    else:
        rerun(add_sample())
        snapshot.update(snapshots.take())
    return Book.objects.get()


@pytest.fixture
def add_text(db):
    """Stores and queues a text, without analysing it."""

    def add(text, title="A Test", **options):
        document = Document(text, Span(0, len(text)), (), title, "", "", ())
        return add_book(document, **options).book

    return add


def make_user(name, *permissions):
    user = User.objects.create_user(name, password=name, is_staff=True)
    user.user_permissions.set(
        Permission.objects.filter(content_type__app_label="annotations", codename__in=permissions)
    )
    return user


@pytest.fixture
def curator(db):
    return make_user("curator", "add_label", "curate", "add_book", "change_book", "delete_book")


@pytest.fixture
def annotator(db):
    return make_user("annotator", "add_label")


@pytest.fixture
def reader(db):
    return make_user("reader")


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


@pytest.fixture
def analysed(add_text):
    """Stores a text and analyses it."""

    def add(text, **options):
        return rerun(add_text(text, **options))

    return add


@pytest.fixture
def full_tables(book, curator):
    """The sample story, with whatever else it takes for every table to have rows."""
    span = book.turns.first().span
    label_speaker(book, span, "Ann", user=curator)
    add_comment(book, span, "Surely Ann.", user=curator)
    assign(book, [curator], user=curator)
    add_set(book, "llm", [(book.turns.first(), "Ann", 0.5), (book.turns.last(), "Zed")])
    add_description(book, Description.Origin.EDIT, {"authors": [{"name": "A. Writer"}]})
    change_collection("Shelf", [book])
    Lexicon.objects.create(name="mine", dimensions=[], scale=[0, 1], size=0, entries={}, digest="0")
    AxisBuild.objects.create(name="sea", positive_words=[], negative_words=[], contexts=1)
    define_tag("structure: feast", unit="segment", examples={"en": ["They ate."]})
    StudyTable.objects.create(
        study=running.start("arcs", {}), name="levels", columns=[], size=1, rows=[{"mean": 0.5}]
    )
    label_relation(who(book, "Mr. Penhallow"), "spouse", who(book, "Mrs. Penhallow"), user=curator)
    label_type(who(book, "Captain Rudge"), "FAC", user=curator)
    book.tag_suggestions.create(
        tag=define_tag("weather"), start_char=0, end_char=3, text=book.text[:3], score=0.5
    )
    sample = define_tag("illness").samples.create(size=1, seed=0, status="done")
    drawn = {"letters": [0, 3], "score": 0.5, "stratum": 0, "stratum_size": 1}
    sample.sentences.create(book=book, position=0, start_char=0, end_char=3, **drawn)
    # Without a label, which would have the book encoded again.
    book.skips.create(start_char=0, end_char=1, reason="other", source="model")
    book.tag_spans.create(tag=define_tag("omens"), start_char=0, end_char=3, source="curator")
    return book


def rerun(book):
    bring_up_to_date(book.pk)
    book.refresh_from_db()
    assert book.status == "ready", list(book.runs.values_list("stage", "error"))
    return book


def who(book, name):
    """The listed character with this name or alias."""
    found = find_character(book, name)
    assert found, list(book.entities.values_list("name", "aliases"))
    return found


def turn_saying(book, words):
    return book.turns.filter(quotations__text__contains=words).first()
