"""A small corpus for the studies."""

import numpy as np
import pytest

from annotations.actions.metadata import change_collection
from annotations.models import Arc, Book
from narrdb.axes.versions import build_default_axes, current_axes
from tests import snapshots
from tests.books import pretend_analysed


@pytest.fixture(scope="session")
def corpus_snapshot():
    return {}


@pytest.fixture
def corpus(add_text, corpus_snapshot):
    """Twelve books with made-up scores. The later six lie higher on `gender`, and rise."""
    if not snapshots.is_empty():
        return add_corpus(add_text)
    if corpus_snapshot:
        snapshots.restore(corpus_snapshot)
    else:
        add_corpus(add_text)
        corpus_snapshot.update(snapshots.take())
    return list(Book.objects.order_by("pk"))


def add_corpus(add_text):
    build_default_axes("en")
    random, books = np.random.default_rng(0), []
    for number in range(12):
        is_late = number >= 6
        book = add_text(f"The story of number {number}.", title=f"Book {number:02}")
        book.year, book.genre = 1800 + 60 * is_late + number, ("Comedy", "tragedy")[is_late]
        book.extra = {"press": "=Old <b>" if number % 2 else "New"}
        book.save()
        pretend_analysed(book)
        for axis in current_axes("en"):
            scores = random.normal(0, 0.02, 60 + number)
            scores += np.linspace(0, 0.2, len(scores)) * (is_late and axis.name == "gender")
            Arc.objects.create(book=book, axis=axis, scores=scores.tolist(), curve=[])
        change_collection("Late" if is_late else "Early", [book])
        books.append(book)
    return books
