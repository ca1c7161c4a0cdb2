"""The task queues in django-q2's table, and the locks that show who is working on what.

A task is stored as a kind and a primary key in plain text, such as `book 17`, and not as a signed
pickle. So SQL can find and move it, and machines that share the database need share no secret.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum

from django.apps import apps
from django.contrib import admin
from django.db import Error, connection, transaction
from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone
from django_q.models import OrmQ

from annotations.models import Book, Study

BOOK = "book"  # the other kinds of work are the jobs
# How PostgreSQL lists the connection of a worker that takes books.
WORKER = "narrdb worker"
_LOCK_KEY = "hashtext('narrdb ' || %s), %s::integer"
# By default the server would keep the lock of a machine that lost its power for two hours.
_KEEPALIVES = (
    "set_config('tcp_keepalives_idle', '30', false),"
    " set_config('tcp_keepalives_interval', '10', false),"
    " set_config('tcp_keepalives_count', '3', false)"
)
# For each worker: enough short books to fill the time until the last long one ends.
_TAIL_BOOKS = 6


class Queue(StrEnum):
    RERUN = "rerun"  # seconds of work on a book that somebody has just labelled
    SOON = "soon"  # minutes of work that somebody waits for, such as an axis
    BULK = "bulk"  # new books, and changes to every book
    STUDY = "study"  # up to hours each, so they never get the last worker that takes books


# A worker serves a group of queues only while the groups before it are empty. Reruns have a worker
# of their own: ahead of the books here too, they could stop an import while a team keeps labelling.
Priorities = Sequence[Sequence[Queue]]
BOOK_QUEUES = ((Queue.SOON,), (Queue.RERUN, Queue.BULK))
RERUN_QUEUES = ((Queue.RERUN,),)
STUDY_QUEUES = ((Queue.STUDY,),)


class WorkerStopped(KeyboardInterrupt):
    """The worker has been told to stop, which is no fault of the work in hand."""


def put(kind: str, number: int, queue: Queue) -> None:
    """Add the task, or move it to this queue. It is committed with the caller's transaction."""
    if not _task(kind, number).update(key=queue):
        OrmQ.objects.create(key=queue, payload=f"{kind} {number}", lock=timezone.now())


def take(priorities: Priorities) -> OrmQ | None:
    """Remove and return the next task of these queues, or None if they are empty."""
    waiting = OrmQ.objects.order_by("pk")
    if not waiting.filter(key__in=[queue for group in priorities for queue in group]).exists():
        return None
    with transaction.atomic():
        for group in priorities:
            free = waiting.filter(key__in=group).select_for_update(skip_locked=True)
            if task := free.first():
                if task.key == Queue.BULK:
                    task = _longest_of_the_last(free) or task
                elif task.key == Queue.STUDY:
                    task = _study_of_the_least_demanding_user(free) or task
                OrmQ.objects.filter(pk=task.pk).delete()
                return task
    return None


def first_in(queue: Queue) -> OrmQ | None:
    return OrmQ.objects.filter(key=queue).order_by("pk").first()


def drop(kind: str, number: int) -> None:
    _task(kind, number).delete()


def queue_of(kind: str, number: int) -> str | None:
    """Return the queue in which the task waits, or None if it does not."""
    return _task(kind, number).values_list("key", flat=True).first()


def has_task(kind: str) -> Exists:
    """Return a condition on the rows of that kind: that a task waits for the row."""
    own = Concat(Value(f"{kind} "), Cast(OuterRef("pk"), CharField()))
    return Exists(OrmQ.objects.filter(payload=own))


@contextmanager
def work_lock(number: int, kind: str = BOOK) -> Iterator[bool]:
    """Try to become the one process that works on this book or job; yield whether it did.

    It is an advisory lock of PostgreSQL's, so it ends with its process.
    """
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock({_LOCK_KEY}), {_KEEPALIVES}", (kind, number))
        acquired = cursor.fetchone()[0]
    try:
        yield acquired
    finally:
        if acquired:
            # A connection that has broken took the lock with it.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_unlock({_LOCK_KEY})", (kind, number))


def locked_ids(kind: str) -> list[int]:
    """Return the primary keys of the rows of this kind that some process is working on."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT objid::bigint FROM pg_locks JOIN pg_database ON pg_database.oid = database"
            " WHERE locktype = 'advisory' AND datname = current_database()"
            " AND classid = hashtext('narrdb ' || %s)::oid AND objsubid = 2",
            (kind,),
        )
        return [number for (number,) in cursor]


def count_workers() -> int:
    """Count the workers that take books, on all machines, without those kept for reruns."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = %s",
            (WORKER,),
        )
        return int(cursor.fetchone()[0])


def hide_from_admin() -> None:
    """Stage runs say all that django-q2's tables do, and a schedule could call any function."""
    models = apps.get_app_config("django_q").get_models()
    admin.site.unregister(list(filter(admin.site.is_registered, models)))


def _task(kind: str, number: int) -> QuerySet[OrmQ]:
    return OrmQ.objects.filter(payload=f"{kind} {number}")


def _study_of_the_least_demanding_user(free: QuerySet[OrmQ]) -> OrmQ | None:
    """The oldest study of whoever has the fewest waiting, so that one user's batch stops nobody."""
    waiting = list(Study.objects.filter(has_task("study")).order_by("pk").values_list("pk", "user"))
    counts = Counter(user for _, user in waiting)
    for number, _ in sorted(waiting, key=lambda study: counts[study[1]]):
        if task := free.filter(payload=f"study {number}").first():
            return task
    return None


def _longest_of_the_last(free: QuerySet[OrmQ]) -> OrmQ | None:
    """Several workers take a batch's last books longest first, so that they finish together."""
    workers = count_workers()
    most = _TAIL_BOOKS * workers
    last = list(OrmQ.objects.filter(key=Queue.BULK).values_list("payload", flat=True)[: most + 1])
    if workers < 2 or len(last) > most:
        return None
    books = Book.objects.filter(pk__in=[payload.partition(" ")[2] for payload in last])
    for number in books.order_by("-words").values_list("pk", flat=True):
        if task := free.filter(payload=f"{BOOK} {number}").first():
            return task
    return None
