"""As many chunks as a benchmark asks for: those of real books, and copies moved a little."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from django.db import connection
from pgvector import HalfVector

from analysis.document.arrays import Floats
from analysis.encoder.base import unit
from annotations.models import Book, Chunk
from narrdb.benchmarks.scratch import execute
from narrdb.database.connection import database_url
from narrdb.pipeline.vectors import read_vectors
from narrdb.search.shortlists import save_signs

_ROWS_AT_ONCE = 1000  # 400 MB of cosines against a hundred novels
# While an index's graph fits in memory, it is built many times faster.
_GRAPH_KB_PER_ROW = 2
_PROGRESS_SECONDS = 30
_TABLE = Chunk._meta.db_table
# In a binary COPY a vector goes as its bytes.
_COLUMNS = {
    "book_id": "int8",
    "position": "int4",
    "start_char": "int4",
    "end_char": "int4",
    "progress": "float8",
    "text": "text",
    "embedding": "bytea",
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddedBook:
    """One book's chunks."""

    texts: list[str]
    vectors: Floats


def stored_books(chunks: int) -> list[EmbeddedBook]:
    """The installation's own, with at most this many chunks in all."""
    books = []
    for book in Book.objects.order_by("pk"):
        rows = book.chunks.all()[:chunks]
        if texts := list(rows.values_list("text", flat=True)):
            books.append(EmbeddedBook(texts, read_vectors(rows)))
            chunks -= len(texts)
    return books


def nearest_cosines(vectors: Floats) -> Floats:
    """Each vector's cosine with the nearest of the others."""
    nearest = np.full(len(vectors), -1, np.float32)
    for first in range(0, len(vectors), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        # Only with later rows: each cosine serves both of its vectors.
        cosines = vectors[block] @ vectors[first:].T
        np.fill_diagonal(cosines, -1)
        nearest[block] = np.maximum(nearest[block], cosines.max(axis=1))
        nearest[first:] = np.maximum(nearest[first:], cosines.max(axis=0))
    return np.clip(nearest, -1, 1)


def perturbed(vectors: Floats, cosines: Floats, random: np.random.Generator) -> Floats:
    """Unit vectors at just these cosines from the given ones, in random directions."""
    noise = random.standard_normal(vectors.shape, dtype=np.float32)
    sideways = unit(noise - (noise * vectors).sum(axis=1, keepdims=True) * vectors)
    return unit(cosines[:, None] * vectors + np.sqrt(1 - cosines**2)[:, None] * sideways)


def copies(books: Sequence[EmbeddedBook], chunks: int) -> Iterator[EmbeddedBook]:
    """Books of `chunks` rows in all. Each lies as far from its source as the nearest real one."""
    random = np.random.default_rng(0)
    cosines = nearest_cosines(np.concatenate([book.vectors for book in books]))
    by_book = np.split(cosines, np.cumsum([len(book.texts) for book in books])[:-1])
    for book, nearest in cycle(zip(books, by_book, strict=True)):
        if chunks <= 0:
            return
        yield EmbeddedBook(book.texts[:chunks], perturbed(book.vectors, nearest, random)[:chunks])
        chunks -= len(book.texts)


def load(books: Iterable[EmbeddedBook]) -> None:
    """Add them to a scratch database, and build the index of vectors anew."""
    # Stemming a million texts takes minutes, and no search by meaning reads the stems.
    execute(
        f"ALTER TABLE {_TABLE} ALTER words DROP EXPRESSION IF EXISTS, ALTER words DROP NOT NULL"
    )
    # Its work would fall among the timed searches.
    execute(f"ALTER TABLE {_TABLE} SET (autovacuum_enabled = off)")
    with indexed_afterwards():
        for number, book in enumerate(books, start=Book.objects.count()):
            _copy_in(book, f"book-{number}")
        execute(f"VACUUM ANALYZE {_TABLE}, {Book._meta.db_table}")


def sizes() -> dict[str, float]:
    """The megabytes that the table of chunks and its indexes take."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_table_size(%s), pg_indexes_size(%s)", [_TABLE, _TABLE])
        table, indexes = cursor.fetchone()
    return {"table_mb": table / 2**20, "indexes_mb": indexes / 2**20}


@contextmanager
def indexed_afterwards() -> Iterator[None]:
    """Drop the indexes of the chunks, and build them again on leaving."""
    with connection.schema_editor() as editor:
        for index in Chunk._meta.indexes:
            editor.remove_index(Chunk, index)
    yield
    rows = Chunk.objects.count()
    memory_kb = 2**16 + _GRAPH_KB_PER_ROW * rows
    logger.info("Indexing %d rows.", rows)
    with _showing_progress(rows), connection.schema_editor() as editor:
        editor.execute(f"SET LOCAL maintenance_work_mem = {memory_kb}")
        if database_url():
            # Parallel workers keep the graph in shared memory, of which a container has 64 MB.
            editor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
        for index in Chunk._meta.indexes:
            editor.add_index(Chunk, index)


@contextmanager
def _showing_progress(rows: int) -> Iterator[None]:
    finished = threading.Event()

    def report() -> None:
        while not finished.wait(_PROGRESS_SECONDS):
            # A thread has its own connection.
            with closing(connection), connection.cursor() as cursor:
                cursor.execute(
                    "SELECT tuples_done FROM pg_stat_progress_create_index"
                    " WHERE datname = current_database()"
                )
                for (done,) in cursor.fetchall():
                    logger.info("  %d of %d", done, rows)

    reporter = threading.Thread(target=report)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()


def _copy_in(book: EmbeddedBook, slug: str) -> None:
    length = sum(map(len, book.texts))
    stored = Book.objects.create(
        slug=slug, title=slug, digest=slug, body_start=0, body_end=length, length=length, words=0
    )
    statement = f"COPY {_TABLE} ({', '.join(_COLUMNS)}) FROM STDIN (FORMAT binary)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(list(_COLUMNS.values()))
        end = 0
        for position, (text, vector) in enumerate(zip(book.texts, book.vectors, strict=True)):
            start, end = end, end + len(text)
            progress = (start + end) / 2 / length
            binary = HalfVector(vector).to_binary()
            copy.write_row((stored.pk, position, start, end, progress, text, binary))
    save_signs(stored, book.vectors)
