"""Each book's quantised chunk vectors: stored with its chunks, and scanned in this process."""

import threading
from dataclasses import asdict
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Exists, Func, IntegerField, OuterRef, QuerySet, Sum
from django.db.models.expressions import RawSQL

from analysis.document.arrays import Floats
from annotations.arrays import SIGNS, load_of_books, save_arrays
from annotations.compiled import compiled_values
from annotations.models import ArrayStore, Book, Chunk
from narrdb.search.quantisation import Quantised, SignScan

# The bits of 2.5 million chunks of 384 dimensions. More take longer to scan than HNSW to search.
_MOST_BYTES = 250 * 10**6
_AMONG = "(book_id, position) IN (SELECT * FROM unnest(%s::bigint[], %s::integer[]))"

Scanned = tuple[list[int], SignScan | None]  # the books' ids, in the order of the scan's groups

_held: dict[str, tuple[tuple[Any, ...], Scanned]] = {}
# A load takes several times the memory of the scan, so the server's threads share one.
_loading = threading.Lock()


def save_signs(book: Book, vectors: Floats) -> None:
    """Call it whenever a book's chunks are stored, with their vectors in order."""
    save_arrays(book, SIGNS, asdict(Quantised.of(vectors)))


def shortlisted(language: str, vector: Floats, count: int) -> RawSQL | None:
    """Return a condition that keeps the language's `count` chunks most likely to be nearest.

    None if it has no more than that, or too many to hold, or a book whose signs are not stored.
    """
    books, scan = _scan(language)
    if scan is None or len(scan) <= count:
        return None
    groups, positions = scan.shortlist(vector, count)
    arrays = [books[group] for group in groups.tolist()], positions.tolist()
    return RawSQL(_AMONG, arrays, BooleanField())


@compiled_values
def _stamp() -> QuerySet[ArrayStore, Any]:
    """It changes whenever signs are saved or deleted, since each saving makes a new row."""
    totals = (Func("pk", function=name) for name in ("count", "sum", "max"))
    return ArrayStore.objects.filter(name=SIGNS).values_list(*totals)


def _scan(language: str) -> Scanned:
    stamp = connection.settings_dict["NAME"], *_stamp()
    with _loading:
        if language not in _held or _held[language][0] != stamp:
            _held.pop(language, None)
            _held[language] = stamp, _load(language)
        return _held[language][1]


def _load(language: str) -> Scanned:
    has_chunks = Exists(Chunk.objects.filter(book=OuterRef("pk")))
    books = list(Book.objects.filter(has_chunks, language=language).values_list("pk", flat=True))
    stores = ArrayStore.objects.filter(name=SIGNS, book__in=books)
    length = Func("data", function="octet_length", output_field=IntegerField())
    size = stores.aggregate(size=Sum(length))["size"]
    if not size or size > _MOST_BYTES:
        return [], None
    stored = {book: Quantised(**arrays) for book, arrays in load_of_books(books, SIGNS)}
    # While the library changes its model, its books' vectors may differ in width.
    if len(stored) < len(books) or len({len(one.centre) for one in stored.values()}) > 1:
        return [], None
    return list(stored), SignScan(list(stored.values()))
