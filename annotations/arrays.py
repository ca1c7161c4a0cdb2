"""Keep named arrays in the database, where every worker can reach them.

A row is a safetensors file, in which each array is compressed by itself, so that it can be read
alone. Its key then also has its type and shape, and a mark if it is stored as the steps from each
row to the next. Release 0.1.0 stored the arrays as they are.
"""

import json
import zlib
from collections.abc import Iterator
from itertools import starmap
from typing import Any, LiteralString

import numpy as np
import psycopg
from django.db import connection
from numpy.typing import NDArray
from safetensors.numpy import load, save

from analysis.document.evidence import Arrays, Evidence
from analysis.languages import profile
from annotations import bulk
from annotations.models import ArrayStore, Book

# The contextual ratings of each sentence of speech: see `SentenceRatings.placed`.
SPEECH_MOODS = "speech_moods"
# The quantised vectors of the chunks: see `narrdb.search.shortlists`.
SIGNS = "signs"
_SIZE_BYTES = 8  # safetensors begins with the size of its header, which lists the arrays
_LONGEST_HEADER = 2**14  # bytes; the evidence's takes an eighth of that
_LONGEST = 2**30  # bytes, as for any value in PostgreSQL
_PART, _IN_STEPS = " ", "steps"
_KINDS = {"I": "i", "U": "u", "F": "f"}


def save_arrays(book: Book, name: str, arrays: Arrays) -> None:
    packed = dict(starmap(_packed, arrays.items()))
    ArrayStore.objects.filter(book=book, name=name).delete()
    columns = {"book_id": "bigint", "name": "text", "data": "bytea"}
    bulk.copy(ArrayStore, columns, [(book.pk, name, save(packed))])


def load_arrays(book: Book, name: str) -> Arrays:
    """None of them, if they have not been saved yet."""
    rows = _slice("book_id = %s AND name = %s", [book.pk, name], 0, _LONGEST)
    return dict(starmap(_unpacked, load(rows[0][1]).items())) if rows else {}


def load_of_books(books: list[int], name: str) -> Iterator[tuple[int, Arrays]]:
    """Yield the id and the arrays of each of these books that has them, from one query."""
    for book, data in _slice(
        "book_id = ANY(%s) AND name = %s", [books, name], 0, _LONGEST, key="book_id"
    ):
        yield book, dict(starmap(_unpacked, load(data).items()))


def load_array(book: Book, name: str, key: str) -> NDArray[Any] | None:
    """Return one of the named arrays without fetching the others, or None if it is not stored."""
    for number, head in _slice("book_id = %s AND name = %s", [book.pk, name], 0, _LONGEST_HEADER):
        size = _SIZE_BYTES + int.from_bytes(head[:_SIZE_BYTES], "little")
        for stored, entry in json.loads(head[_SIZE_BYTES:size]).items():
            if stored.partition(_PART)[0] != key:
                continue
            (start, end), kind, bits = entry["data_offsets"], entry["dtype"][0], entry["dtype"][1:]
            for _, data in _slice("id = %s", [number], size + start, end - start):
                dtype = f"<{_KINDS[kind]}{int(bits) // 8}"
                return _unpacked(stored, np.frombuffer(data, dtype).reshape(entry["shape"]))[1]
            # It has just been saved again, as another row.
            return load_array(book, name, key)
    return None


def load_evidence(book: Book) -> Evidence:
    return Evidence.from_arrays(book.masked, load_arrays(book, "evidence"), profile(book.language))


def _packed(key: str, array: NDArray[Any]) -> tuple[str, NDArray[np.uint8]]:
    """The numbers' first bytes go together, then their second ones: most of the last are alike."""
    parts = [key, array.dtype.str, *map(str, array.shape)]
    # The tokens' states have no repeats to look for, and looking takes ten times as long.
    strategy = zlib.Z_HUFFMAN_ONLY if array.dtype == np.int8 else zlib.Z_DEFAULT_STRATEGY
    if (steps := _small_steps(array)) is not None:
        array, strategy = steps, zlib.Z_RLE
        parts.append(_IN_STEPS)
    planes = np.ravel(array).view(np.uint8).reshape(-1, array.itemsize).T
    packer = zlib.compressobj(level=3, strategy=strategy)
    data = packer.compress(planes.tobytes()) + packer.flush()
    return _PART.join(parts), np.frombuffer(data, np.uint8)


def _unpacked(stored: str, data: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    if _PART not in stored:
        return stored, data
    key, dtype, *shape = stored.removesuffix(_PART + _IN_STEPS).split(_PART)
    planes = np.frombuffer(zlib.decompress(data.data), np.uint8).reshape(
        np.dtype(dtype).itemsize, -1
    )
    array = np.stack(list(planes), axis=1).view(dtype).reshape(list(map(int, shape)))
    return key, _walked(array) if stored.endswith(_PART + _IN_STEPS) else array


def _small_steps(array: NDArray[Any]) -> NDArray[Any] | None:
    """The steps between rows, if most fit in a byte where the numbers do not, as with offsets.

    They are in zigzag coding (0, -1, 1, -2 become 0, 1, 2, 3), so the high bytes are zero.
    """
    if array.dtype not in (np.int32, np.int64) or not array.ndim or not array.size:
        return None
    steps = np.diff(array, axis=0, prepend=np.zeros_like(array[:1]))
    zigzag: NDArray[Any] = (steps << 1) ^ (steps >> (8 * array.itemsize - 1))
    return zigzag if 2 * np.count_nonzero(zigzag >> 8) < np.count_nonzero(array >> 8) else None


def _walked(zigzag: NDArray[Any]) -> NDArray[Any]:
    steps = ((zigzag >> 1) & np.iinfo(zigzag.dtype).max) ^ -(zigzag & 1)
    return np.asarray(steps.cumsum(axis=0, dtype=zigzag.dtype))


def _slice(
    where: LiteralString, values: list[Any], start: int, length: int, key: LiteralString = "id"
) -> list[Any]:
    """In binary: Django's cursor would spell out each byte, and take longer than the reading."""
    statement = (
        f"SELECT {key}, substr(data, %s::int, %s::int) FROM annotations_arraystore WHERE {where}"
    )
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(statement, [start + 1, length, *values], binary=True).fetchall()
