import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.encoder.base import unit
from annotations.actions.books import delete_book
from annotations.arrays import SIGNS, load_arrays
from annotations.models import Chunk
from narrdb.pipeline.models import encoder
from narrdb.pipeline.vectors import read_vectors
from narrdb.search import shortlists
from narrdb.search.passages import more_like, search


@pytest.fixture
def add(add_text):
    """Stores a book of 150 chunks, which lie so near to "a boat"."""
    [boat], random = encoder("en").embed(["a boat"]), np.random.default_rng(0)

    def add_book(title, nearness, *, has_signs=True):
        book = add_text(f"{title}.", title=title)
        vectors = unit(unit(random.normal(size=(150, len(boat)))) + nearness * boat)
        Chunk.objects.bulk_create(
            Chunk(book=book, position=at, start_char=at, end_char=at + 1, text="x", embedding=one)
            for at, one in enumerate(vectors)
        )
        if has_signs:
            shortlists.save_signs(book, vectors)
        return book

    return add_book


def found(**options):
    """The results, and whether they came from a shortlist."""
    with CaptureQueriesContext(connection) as queries:
        passages = search("a boat", **options)
    [ranking] = [one["sql"] for one in queries if "<=>" in one["sql"]]
    return passages, "unnest" in ranking


def test_the_shortlist_gives_the_exact_ranking_as_books_come_and_go(add):
    far = add("Far", 0.2)
    assert found() == (search("a boat", book=far), True)
    near = add("Near", 1)
    assert found() == (search("a boat", book=near), True)
    delete_book(near, labels=0)
    assert found() == (search("a boat", book=far), True)


def test_more_like_a_chunk_leaves_it_out(add):
    book = add("Near", 1)
    vectors = read_vectors(book.chunks.all())
    nearest = np.argsort(-vectors @ vectors[0])[1:11].tolist()
    assert [one.position for one in more_like(book, 0)] == nearest


def test_a_book_without_signs_is_not_missed(add):
    add("Far", 0.2)
    add("Near", 1, has_signs=False)
    passages, is_shortlisted = found()
    assert ({one.book for one in passages}, is_shortlisted) == ({"near"}, False)


def test_too_large_a_library_is_left_to_the_index(add, monkeypatch):
    monkeypatch.setattr(shortlists, "_MOST_BYTES", 10_000)
    add("Near", 1)
    passages, is_shortlisted = found()
    assert (len(passages), is_shortlisted) == (10, False)


def test_encoding_stores_the_signs(book):
    assert load_arrays(book, SIGNS)["signs"].shape == (book.chunks.count(), 48)


def test_searches_at_the_same_moment_load_the_signs_once(db, monkeypatch):
    loads = []

    def load(language):
        loads.append(language)
        time.sleep(0.1)
        return [], None

    monkeypatch.setattr(shortlists, "_held", {})
    monkeypatch.setattr(shortlists, "_stamp", lambda: [(1, 1, 1)])
    monkeypatch.setattr(shortlists, "_load", load)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: shortlists.shortlisted("en", np.zeros(8), 10), range(4)))
    assert loads == ["en"]
