"""Hand stale books to the django-q2 workers."""

from contextlib import suppress
from typing import Any

from django.db import connection, transaction
from django_q.models import Schedule
from django_q.tasks import async_task

from analysis.errors import UserError
from annotations.actions.changing import locked
from annotations.models import Book
from narrdb.pipeline.claims import claim, waiting_tasks
from narrdb.pipeline.jobs import recover_jobs
from narrdb.pipeline.plan import mark_stale, set_status
from narrdb.pipeline.runner import bring_up_to_date

_TASK = f"{__name__}.analyse"
_UNFINISHED = (Book.Status.QUEUED, Book.Status.RUNNING)


def queue_stale_work(book: Book, **signal: Any) -> None:
    """Queue one task if anything is stale. The caller holds the book's lock.

    The queue is a table, so the task is committed with the change or not at all.
    """
    # Whoever has the book, or is about to get it, looks again at what is stale.
    if book.status == Book.Status.RUNNING or (
        book.status == Book.Status.QUEUED and book.task_waiting
    ):
        return
    if mark_stale(book) and not book.task_waiting:
        book.task_waiting = True
        book.save(update_fields=("task_waiting",))
        async_task(_TASK, book.pk, task_name=f"analyse {book.slug}"[:100])


def analyse(book_id: int) -> None:
    """The task. Delivering it twice does no harm."""
    Book.objects.filter(pk=book_id).update(task_waiting=False)
    bring_up_to_date(book_id)


def recover() -> None:
    """Queue again the unfinished books that no process has and no task is about to reach."""
    recover_jobs()
    expected = {book_id for (book_id,) in waiting_tasks(_TASK)}
    for book in Book.objects.filter(status__in=_UNFINISHED).exclude(pk__in=expected).order_by("pk"):
        with claim(book.pk) as abandoned:
            pass
        if abandoned:
            with suppress(UserError), locked(book):
                if book.status in _UNFINISHED:
                    set_status(book, Book.Status.QUEUED)
                    book.task_waiting = False
                    queue_stale_work(book)


def start_recovery() -> None:
    """For a cluster that is starting: pick up interrupted work now, and every minute."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('narrdb schedule'), 0)")
        Schedule.objects.get_or_create(
            name="recover",
            defaults={
                "func": f"{__name__}.recover",
                "schedule_type": Schedule.MINUTES,
                "minutes": 1,
            },
        )
    recover()
