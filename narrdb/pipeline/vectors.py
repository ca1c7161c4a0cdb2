"""Store vectors, read them as arrays, and keep their columns as wide as the library's encoder.

A column holds vectors of one model only: `reset_vector_columns` empties it for the next. So the
columns' width is the one thing in which a database may differ from its migrations.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from django.db import connection
from django.db.models import BinaryField, Func, QuerySet
from pgvector import HalfVector

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from analysis.encoder.base import CHUNKS_AT_ONCE
from analysis.encoder.chunks import CHUNK_TOKENS, cut_chunks
from analysis.errors import UserError
from annotations import bulk
from annotations.models import Axis, Book, Chunk, LibraryEncoder, TurnVector
from annotations.models.fields import DIMENSIONS
from narrdb.pipeline.models import chosen_model, encoder, head_encoder
from narrdb.pipeline.stage import OutdatedError

Key = TypeVar("Key")

MOST_DIMENSIONS = 4000  # that pgvector's HNSW index takes at half precision
VECTOR_COLUMNS = ((Chunk, "embedding"), (TurnVector, "embedding"), (Axis, "vector"))
# A longer COPY extends the table in ever larger steps, and leaves up to 64 of its pages empty.
_ROWS_A_COPY = 32
_COLUMNS = {
    "book_id": "bigint",
    "language": "text",
    "start_char": "integer",
    "end_char": "integer",
    "text": "text",
    "progress": "float8",
    "embedding": "bytea",
}
_KEYS = {Chunk: {"position": "integer"}, TurnVector: {"turn_id": "bigint"}}


class NotEmbeddedError(UserError, OutdatedError):
    """The library's model has changed. A stage waits for its turn again, and all else fails."""

    def __init__(self) -> None:
        super().__init__(
            "Some of these books are not embedded by the library's new model yet; try again once "
            "a worker or `narrdb rerun` has done so."
        )


def embed_chunks(book: Book, *, tokens: int = CHUNK_TOKENS) -> Iterator[tuple[Span, Floats]]:
    """Yield the span and the vector of each chunk of the body.

    The language's own tokenizer cuts them, so that they are the same passages for every model.
    """
    own = head_encoder(book.language)
    if not chosen_model():
        yield from (
            (one.span, one.vector) for one in own.read(book.masked, book.body, tokens=tokens)
        )
        return
    chunks = cut_chunks(own.tokenizer, book.masked, book.body, tokens=tokens)
    spans = (pieces.span for pieces in chunks)
    yield from embed_each(book.language, ((span, book.words_in(span)) for span in spans))


def embed_each(language: str, texts: Iterable[tuple[Key, str]]) -> Iterator[tuple[Key, Floats]]:
    """Yield each key with the vector of its text, a few at a time."""
    waiting, embed = iter(texts), encoder(language).embed
    while batch := dict(islice(waiting, CHUNKS_AT_ONCE)):
        yield from zip(batch, embed(list(batch.values())), strict=True)


def add_passages(
    model: type[Chunk | TurnVector], book: Book, passages: Iterable[tuple[int, Span, str, Floats]]
) -> None:
    """Store passages: each is a chunk's position or a turn's id, a span, text and vector."""
    own, share = (book.pk, book.language), book.body.share_at
    records = (
        (key, *own, *span, text, share(span), HalfVector(vector).to_binary())
        for key, span, text, vector in passages
    )
    while batch := list(islice(records, _ROWS_A_COPY)):
        bulk.copy(model, _KEYS[model] | _COLUMNS, batch)


def as_array(vector: HalfVector | list[float] | None) -> Floats:
    """Return a stored vector as float32."""
    if vector is None:
        raise NotEmbeddedError
    return np.asarray(vector.to_list() if isinstance(vector, HalfVector) else vector, np.float32)


def read_vectors(passages: QuerySet[Any]) -> Floats:
    """Return their vectors as rows. They are read in binary: text is twenty times as slow."""
    binary = Func("embedding", function="halfvec_send", output_field=BinaryField())
    return from_binary(list(passages.annotate(binary=binary).values_list("binary", flat=True)))


def from_binary(vectors: Sequence[bytes | None]) -> Floats:
    """Decode what `halfvec_send` gives: a four-byte header and big-endian half floats."""
    if not vectors:
        return np.zeros((0, vector_width()), np.float32)
    if None in vectors:
        raise NotEmbeddedError
    halves = np.frombuffer(b"".join(filter(None, vectors)), dtype=">f2")
    return halves.reshape(len(vectors), -1)[:, 2:].astype(np.float32)


def vector_width() -> int:
    """Return the number of dimensions of the library's vectors."""
    # As JSON, because a restore asks before it has migrated an older release's table.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT max((to_jsonb(chosen) ->> 'dimensions')::integer)"
            f" FROM {LibraryEncoder._meta.db_table} AS chosen"
        )
        return int(cursor.fetchone()[0] or DIMENSIONS)


def reset_vector_columns() -> None:
    """Empty the passages' vectors, and give their columns and indexes the library's width.

    The axes' column loses its width, since the axes of earlier models are kept. No view may read
    any of these columns.
    """
    width = vector_width()
    with connection.cursor() as cursor:
        for model, column in VECTOR_COLUMNS:
            kind = "halfvec" if model is Axis else f"halfvec({width}) USING NULL"
            cursor.execute(f"ALTER TABLE {model._meta.db_table} ALTER {column} TYPE {kind}")
