import io
import json

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from sklearn.neighbors import NearestNeighbors

from analysis.encoder.base import unit
from analysis.errors import UserError
from annotations.models import Chunk
from narrdb.benchmarks import large_corpus, search
from narrdb.benchmarks.large_corpus import EmbeddedBook
from narrdb.sample import STORY
from narrdb.search.filters import Filters


def databases():
    with connection.cursor() as cursor:
        # Tests that run beside this one make and drop databases too.
        cursor.execute(
            "SELECT datname, datname = current_database() FROM pg_database"
            " WHERE datname = current_database() OR datname LIKE 'narrdb_benchmark%' ORDER BY 1"
        )
        return cursor.fetchall()


def test_a_copy_lies_as_far_from_its_source_as_the_nearest_real_vector(monkeypatch):
    monkeypatch.setattr(large_corpus, "_ROWS_AT_ONCE", 7)
    real = unit(np.random.default_rng(1).normal(size=(30, 8)))
    books = [EmbeddedBook(["a"] * 20, real[:20]), EmbeddedBook(["b"] * 10, real[20:])]
    made = np.concatenate([book.vectors for book in large_corpus.copies(books, 65)])
    distances, _ = NearestNeighbors(n_neighbors=1).fit(real).kneighbors()
    sources = np.arange(65) % 30
    assert np.linalg.norm(made - real[sources], axis=1) == pytest.approx(
        distances[sources, 0], abs=1e-5
    )


def test_the_benchmark_leaves_the_server_as_it_was(transactional_db, book, tmp_path, monkeypatch):
    # As the command line sets it, for the process that exports.
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "narrdb.settings")
    path = tmp_path / "queries.txt"
    path.write_text("The ship sailed at dawn. Nobody waved from the quay.\n\n" * 60)
    before, stored, out = databases(), Chunk.objects.count(), io.StringIO()
    call_command("benchmark", "search", str(path), "--chunks", "150", stdout=out)
    metrics = json.loads(out.getvalue())
    assert (metrics["real_chunks"], metrics["chunks"]) == (stored, 150)
    assert metrics["real_recall"] == metrics["recall"] == metrics["recall_at_10_percent"] == 1
    assert metrics["recall_at_ef_1000"] == metrics["real_recall_at_ef_1000"] == 1
    assert metrics["speedup"] == pytest.approx(
        metrics["exact_median_ms"] / metrics["p95_ms"], abs=1e-3
    )
    assert metrics["export_mb"] > 150 * 384 / 2**20
    assert (databases(), Chunk.objects.count()) == (before, stored)


def test_recall_counts_the_true_neighbours_that_a_search_misses(book, monkeypatch):
    whole = search.search
    monkeypatch.setattr(search, "search", lambda *a, **k: whole(*a, **k)[3:])
    assert search.compare(["a storm"], Filters(book=book.slug))["recall"] == pytest.approx(0.7)


def test_the_queries_must_be_unseen(book):
    with pytest.raises(UserError, match="stored already"):
        search.measure(STORY)


def test_there_must_be_real_chunks(db):
    with pytest.raises(UserError, match="ingest some books"):
        search.measure(STORY)
