"""Keep in this process what a book's next rerun would only work out again.

A value is given out only under the key that it was made with, which must hold all that it depends
on. So a process that remembers nothing gives the same results, more slowly.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from analysis.document.evidence import Evidence
from annotations.arrays import load_evidence
from annotations.models import Book

Value = TypeVar("Value")

# Of the books that are remembered, though the latest always is. A word takes about 600 bytes.
_MOST_WORDS = 400_000


@dataclass
class _Kept:
    words: int
    values: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # by name, with their keys


_books: dict[int, _Kept] = {}  # the latest last
_lock = threading.Lock()


def remembered(book: Book, name: str, key: Any, compute: Callable[[], Value]) -> Value:
    """Return what `compute` last gave for this book and name, if the key was equal, or call it.

    The key need not mention the book's text, body or evidence. Nobody may change the value.
    """
    key = (last_result(book, "encode"), book.body, book.skips_digest, key)
    with _lock:
        _books[book.pk] = kept = _books.pop(book.pk, None) or _Kept(book.words)
        while len(_books) > 1 and sum(one.words for one in _books.values()) > _MOST_WORDS:
            del _books[next(iter(_books))]
        if name in kept.values and kept.values[name][0] == key:
            value: Value = kept.values[name][1]
            return value
        kept.values.pop(name, None)
    value = compute()
    kept.values[name] = key, value
    return value


def remembered_evidence(book: Book) -> Evidence:
    """Return the book's evidence, for a stage. It keeps the lists of words that steps have made."""
    return remembered(book, "evidence", None, lambda: load_evidence(book))


def last_result(book: Book, stage: str) -> Any:
    """Return a value that changes whenever the stage stores a result."""
    # The count alone may recur after a restore.
    return book.runs.filter(stage=stage).values_list("results", "finished").first()


def forget_books() -> None:
    """Free the memory, before work that needs it more."""
    with _lock:
        _books.clear()
