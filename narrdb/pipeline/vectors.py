"""Store and read vectors as arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import BinaryField, Func, QuerySet
from pgvector import HalfVector

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from annotations import bulk
from annotations.models import Book, Chunk, TurnVector
from annotations.models.fields import DIMENSIONS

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


def add_passages(
    model: type[Chunk | TurnVector], book: Book, passages: Iterable[tuple[int, Span, str, Floats]]
) -> None:
    """Each has a chunk's position or a turn's id, and then its span, text and vector."""
    own, share = (book.pk, book.language), book.body.share_at
    records = (
        (key, *own, *span, text, share(span), HalfVector(vector).to_binary())
        for key, span, text, vector in passages
    )
    bulk.copy(model, _KEYS[model] | _COLUMNS, records)


def as_array(vector: HalfVector | list[float]) -> Floats:
    return np.asarray(vector.to_list() if isinstance(vector, HalfVector) else vector, np.float32)


def read_vectors(passages: QuerySet[Any]) -> Floats:
    """Their `embedding` column, in binary: parsing it as text is twenty times as slow."""
    binary = Func("embedding", function="halfvec_send", output_field=BinaryField())
    return from_binary(b"".join(passages.annotate(binary=binary).values_list("binary", flat=True)))


def from_binary(data: bytes) -> Floats:
    """What `halfvec_send` gives: for each vector, a four-byte header and big-endian half floats."""
    return np.frombuffer(data, dtype=">f2").reshape(-1, 2 + DIMENSIONS)[:, 2:].astype(np.float32)
