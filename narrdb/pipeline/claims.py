"""Who is working on a book. A claim is an advisory lock, so it ends when its process does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

_KEY = "hashtext('narrdb analyse book'), %s::integer"


@contextmanager
def claim(book_id: int) -> Iterator[bool]:
    """Try to become the one process that analyses this book."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock({_KEY})", [book_id])
        (claimed,) = cursor.fetchone()
    try:
        yield claimed
    finally:
        if claimed:
            # A connection that has broken took the lock with it.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_unlock({_KEY})", [book_id])


def workers_are_running() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT EXISTS (SELECT FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'narrdb worker')"
        )
        return bool(cursor.fetchone()[0])
