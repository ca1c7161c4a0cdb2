"""Who is working on a book or a job. A claim is an advisory lock, so it ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, connection
from django.utils import timezone
from django_q.models import OrmQ

_KEY = "hashtext(%s), %s::integer"


@contextmanager
def claim(number: int, work: str = "analyse book") -> Iterator[bool]:
    """Try to become the one process that does this work on the row of this number."""
    key = (f"narrdb {work}", number)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock({_KEY})", key)
        (claimed,) = cursor.fetchone()
    try:
        yield claimed
    finally:
        if claimed:
            # A connection that has broken took the lock with it.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_unlock({_KEY})", key)


def waiting_tasks(function: str) -> set[tuple[Any, ...]]:
    """The arguments of the function's queued tasks.

    A task that a dead worker had fetched stays leased for hours, so only unfetched ones count.
    """
    unfetched = OrmQ.objects.filter(lock__lte=timezone.now())
    return {tuple(task.args()) for task in unfetched if task.func() == function}


def workers_are_running() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT EXISTS (SELECT FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'narrdb worker')"
        )
        return bool(cursor.fetchone()[0])
