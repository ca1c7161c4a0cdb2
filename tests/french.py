"""Fixtures: a short French story, written by a model for these tests."""

from pathlib import Path

import pytest

from analysis.readers.files import read_book
from annotations.actions.books import add_book
from annotations.models import Book
from tests import snapshots
from tests.books import rerun

PATH = Path(__file__).with_name("french.txt")
STORY = PATH.read_text("utf-8")
SLUG = "phare"


def add_french():
    """Stores and queues it."""
    return add_book(read_book("Le Phare de Kervéan.txt", PATH.read_bytes()), slug=SLUG).book


@pytest.fixture(scope="session")
def french_snapshot():
    return {}


@pytest.fixture
def french(db, french_snapshot):
    """The story, analysed by the real models, once for all tests that begin with it."""
    if not snapshots.is_empty():
        return rerun(add_french())
    if french_snapshot:
        snapshots.restore(french_snapshot)
    else:
        rerun(add_french())
        french_snapshot.update(snapshots.take())
    return Book.objects.get()
