"""Find the chunks that are nearest in meaning to a text."""

from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from pgvector import HalfVector

from analysis.errors import UserError
from annotations.models import Book
from narrdb.pipeline.models import encoder

# The most that pgvector allows for `hnsw.ef_search`.
MAX_RESULTS = 1000
# Far more than the encoder reads of one text.
MAX_QUERY_LENGTH = 10_000
# pgvector's default of 40 misses many true neighbours in a large corpus.
_CANDIDATES = 200

# The index answers only an ORDER BY on the bare distance, so adding 0 forces an exact scan.
_BY_INDEX = "ORDER BY embedding <=> %(vector)s::halfvec"
_EXACTLY = "ORDER BY (embedding <=> %(vector)s::halfvec) + 0, book_id, position"
_IN_ONE_BOOK = f"WHERE book_id = %(book)s {_EXACTLY}"

_QUERY = """
    SELECT book.slug, book.title, position, start_char, end_char, text, 1 - distance
    FROM (
        SELECT book_id, position, start_char, end_char, text,
            embedding <=> %(vector)s::halfvec AS distance
        FROM annotations_chunk {choice} LIMIT %(limit)s
    ) AS nearest
    JOIN annotations_book AS book ON book.id = nearest.book_id
    ORDER BY distance, book.slug, position
"""


@dataclass(frozen=True)
class Passage:
    book: str
    title: str
    position: int
    start_char: int
    end_char: int
    text: str
    score: float


def search(text: str, *, book: Book | None = None, limit: int = 10) -> list[Passage]:
    """The nearest chunks, best first, scored by cosine. Exact within one book."""
    if not text.strip() or len(text) > MAX_QUERY_LENGTH:
        raise UserError(f"Give 1 to {MAX_QUERY_LENGTH:,} characters of text to search for.")
    if not 1 <= limit <= MAX_RESULTS:
        raise UserError(f"The limit must be between 1 and {MAX_RESULTS:,}.")
    # A command's argument may hold bytes that are not Unicode, which the tokenizer refuses.
    [vector] = encoder().embed([text.encode(errors="replace").decode()])
    values = {"vector": HalfVector(vector).to_text(), "limit": limit}
    if book:
        # The index would filter after choosing its candidates, and leave too few.
        return _passages(_IN_ONE_BOOK, values | {"book": book.pk})
    with transaction.atomic():
        _widen_index_scan(limit)
        found = _passages(_BY_INDEX, values)
    # The index's graph may not reach every row, as among many copies of one passage.
    return found if len(found) == limit else _passages(_EXACTLY, values)


def _widen_index_scan(limit: int) -> None:
    """Until the transaction ends. Iterative scans, which skip deleted rows, need pgvector 0.8."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT set_config('hnsw.ef_search', %s, true),
                CASE WHEN string_to_array(extversion, '.')::int[] >= '{0,8}'
                THEN set_config('hnsw.iterative_scan', 'relaxed_order', true) END
            FROM pg_extension WHERE extname = 'vector'""",
            [str(max(_CANDIDATES, limit))],
        )


def _passages(choice: str, values: dict[str, Any]) -> list[Passage]:
    with connection.cursor() as cursor:
        cursor.execute(_QUERY.format(choice=choice), values)
        return [Passage(*row) for row in cursor.fetchall()]
