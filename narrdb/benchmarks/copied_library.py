"""A scratch library of many novels, made of copies of a few stored ones."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, cycle, islice
from typing import Any

from django.db import transaction

from analysis.errors import UserError
from analysis.languages import DEFAULT
from annotations.arrays import SIGNS
from annotations.models import ArrayStore, Book, BookText, Chunk, Section
from narrdb.benchmarks.large_corpus import EmbeddedBook, copies, load
from narrdb.benchmarks.scratch import execute, pretend_analysed, scratch_database
from narrdb.pipeline.plan import mark_stale
from narrdb.pipeline.vectors import read_vectors
from narrdb.suggestions.ranking import current_versions

NOVELS = 100
_SOURCES = 20  # books, whose arrays are all in memory at once

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Source:
    """What is copied of a stored book."""

    book: Book
    chunks: EmbeddedBook
    sections: list[dict[str, Any]]
    arrays: list[tuple[str, bytes]]
    speech: list[list[Any]]  # its entities, turns and quotations

    @classmethod
    def of(cls, book: Book, arrays: Sequence[str]) -> "_Source":
        rows, stores = book.chunks.all(), ArrayStore.objects.filter(book=book)
        book.text  # noqa: B018  (read now, from the user's database)
        return cls(
            book,
            EmbeddedBook(list(rows.values_list("text", flat=True)), read_vectors(rows)),
            list(map(dict, book.sections.values("position", "title", "start_char", "end_char"))),
            [(one.name, bytes(one.data)) for one in stores.filter(name__in=arrays)],
            [list(own.all()) for own in (book.entities, book.turns, book.quotations)],
        )


@contextmanager
def copied_library(novels: int, arrays: Sequence[str]) -> Iterator[dict[str, float]]:
    """Work in a scratch database, and yield its sizes.

    Every copy has its book's text, chunks and the named `arrays`. The first also has its speech.
    """
    if novels < 1:
        raise UserError("Ask for at least one novel.")
    stored = Book.objects.filter(pk__in=current_versions(DEFAULT.code)).order_by("is_sample", "pk")
    if not (sources := [_Source.of(book, arrays) for book in stored[: min(novels, _SOURCES)]]):
        raise UserError("The benchmark copies analysed books: ingest some, or run `narrdb rerun`.")
    with scratch_database():
        logger.info("Storing %d copies of %d books.", novels, len(sources))
        _fill(sources, novels)
        words = sum(Book.objects.values_list("words", flat=True))
        yield {"novels": novels, "words": words, "chunks": Chunk.objects.count()}


def _fill(sources: Sequence[_Source], novels: int) -> None:
    real = [source.chunks for source in sources]
    moved = copies(real, novels * max(len(book.texts) for book in real))
    load(islice(chain(real, moved), novels))
    books = list(Book.objects.order_by("pk"))
    for number, (book, source) in enumerate(zip(books, cycle(sources), strict=False)):
        own = {name: getattr(source.book, name) for name in ("body_start", "body_end", "length")}
        Book.objects.filter(pk=book.pk).update(words=source.book.words, **own)
        BookText.objects.create(book=book, text=source.book.text)
        Section.objects.bulk_create(Section(book=book, **one) for one in source.sections)
        if number < len(sources):
            for name, data in source.arrays:
                ArrayStore.objects.create(book=book, name=name, data=data)
            with transaction.atomic():
                for rows in filter(None, source.speech):
                    for row in rows:
                        row.book_id = book.pk
                    type(rows[0]).objects.bulk_create(rows)
        else:
            # Inside the database, which need not compress them again.
            execute(
                f"""INSERT INTO annotations_arraystore (book_id, name, data)
                SELECT {book.pk}, name, data FROM annotations_arraystore
                WHERE book_id = {books[number % len(sources)].pk} AND name <> '{SIGNS}'"""
            )
        book.refresh_from_db()
        mark_stale(book)
        pretend_analysed(book)
    execute("ANALYZE")
