"""Locks on work that has no row to lock, such as adding a book."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Wait for every other transaction that holds it. Shared holders do not wait for each other."""
    mode = "_shared" if shared else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{mode}(hashtext(%s), 0)", [f"narrdb {name}"])


@contextmanager
def holding(name: str) -> Iterator[None]:
    """Wait for whoever holds it, and hold it across any number of transactions."""
    key = [f"narrdb {name}"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext(%s), 0)", key)
    try:
        yield
    finally:
        # A connection that has broken took the lock with it.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(hashtext(%s), 0)", key)
