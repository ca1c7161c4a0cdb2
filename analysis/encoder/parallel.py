"""Spread a stream of work over the cores.

The encoder computes outside Python's lock, so threads are enough. Each piece of work stays on one
core. Its result is then the same however many there are, and no core spins while it waits for
another that the web server has taken.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from analysis.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

_NICENESS = 5


def usable_threads() -> int:
    """Return NARRDB_THREADS, or the number of cores that this process may run on."""
    if chosen := os.environ.get("NARRDB_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise UserError(f"NARRDB_THREADS must be a whole number from 1 up, not {chosen!r}.")
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _give_way() -> None:
    """Let the thread that takes the results go first. Only Linux ranks a process's threads."""
    if sys.platform == "linux":
        os.nice(_NICENESS)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, threads: int, spare: int
) -> Iterator[Result]:
    """Yield the results in order, taking at most `threads + spare` items ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads, initializer=_give_way)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= threads + spare:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
