"""Who is working on a book or a job. A claim is an advisory lock, so it ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

BOOK = "book"  # the other kinds of work are the jobs
# How PostgreSQL lists the connection of a worker that takes books.
WORKER = "narrdb worker"

_KEY = "hashtext('narrdb ' || %s), %s::integer"
# By default the server would keep the claim of a machine that lost its power for two hours.
_NOTICE_SILENCE = (
    "set_config('tcp_keepalives_idle', '30', false),"
    " set_config('tcp_keepalives_interval', '10', false),"
    " set_config('tcp_keepalives_count', '3', false)"
)


@contextmanager
def claim(number: int, kind: str = BOOK) -> Iterator[bool]:
    """Try to become the one process that works on the row of this kind and number."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock({_KEY}), {_NOTICE_SILENCE}", (kind, number))
        claimed = cursor.fetchone()[0]
    try:
        yield claimed
    finally:
        if claimed:
            # A connection that has broken took the lock with it.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_unlock({_KEY})", (kind, number))


def claimed(kind: str) -> list[int]:
    """The numbers of the rows that some process is working on."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT objid::bigint FROM pg_locks JOIN pg_database ON pg_database.oid = database"
            " WHERE locktype = 'advisory' AND datname = current_database()"
            " AND classid = hashtext('narrdb ' || %s)::oid AND objsubid = 2",
            (kind,),
        )
        return [number for (number,) in cursor]


def count_workers() -> int:
    """On all machines, and without those that are kept for reruns."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = %s",
            (WORKER,),
        )
        return int(cursor.fetchone()[0])
