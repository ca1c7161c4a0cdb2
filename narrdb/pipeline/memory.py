"""Keep a worker from growing with each book, or in the course of a long one."""

import ctypes
from collections.abc import Iterable, Iterator
from typing import TypeVar

_CHUNKS_BETWEEN_RETURNS = 256  # about 25,000 words

Chunk = TypeVar("Chunk")


def return_freed_memory() -> None:
    """glibc keeps what is freed in the midst of its heap: 700 MB after twenty novels."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def returning_memory(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """The plans that torch keeps for each shape of input pin the heap between freed states.

    Turning that cache off saves as much memory, but makes the analysis about 15% slower.
    """
    for count, chunk in enumerate(chunks, start=1):
        yield chunk
        if count % _CHUNKS_BETWEEN_RETURNS == 0:
            return_freed_memory()
    # Linking the whole book's mentions comes next, and is the peak.
    return_freed_memory()
