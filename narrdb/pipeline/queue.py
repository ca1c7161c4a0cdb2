"""Hand stale books to the django-q2 workers, and again if their worker dies."""

import logging
from typing import Any

from annotations.locks import locked
from annotations.models import Book, StageRun
from narrdb.database.connection import DATABASE_ERRORS, describe_database_error
from narrdb.pipeline import jobs
from narrdb.pipeline.plan import UNFINISHED, mark_stale, set_status
from narrdb.pipeline.runner import OUT_OF_TIME, failing_book_on_error, run_stale_stages
from narrdb.workers import tasks
from narrdb.workers.tasks import BOOK, Queue, locked_ids

logger = logging.getLogger(__name__)


def queue_stale_work(book: Book, in_bulk: bool = False, **signal: Any) -> None:
    """Queue one task if anything is stale. The caller holds the book's lock.

    The queue is a table, so the task is committed with the change or not at all.
    """
    # Whoever has the book looks again at what is stale.
    if book.status == Book.Status.RUNNING:
        return
    waiting_in = tasks.queue_of(BOOK, book.pk) if book.status == Book.Status.QUEUED else None
    stale = mark_stale(book)
    if stale and not (waiting_in and (in_bulk or waiting_in != Queue.BULK)):
        queue = Queue.SOON if any(stage.is_slow(book) for stage in stale) else Queue.RERUN
        tasks.put(BOOK, book.pk, Queue.BULK if in_bulk else queue)


def run_task(kind: str, number: int, *, reruns_only: bool = False) -> None:
    """Do the work that a task names. Delivering a task twice does no harm."""
    try:
        if kind == BOOK:
            analyse_book(number, reruns_only=reruns_only)
        else:
            jobs.run_job(kind, number)
    except DATABASE_ERRORS as error:
        logger.warning(
            "%s The work on %s %s will start again.", describe_database_error(error), kind, number
        )


def analyse_book(book_id: int, *, reruns_only: bool = False) -> None:
    """Give the book a turn, and queue it again if that leaves anything stale."""
    if run_stale_stages(book_id, quick_only=reruns_only):
        # Only now that the lock has ended can the next worker get the book.
        for book in Book.objects.filter(pk=book_id, status=Book.Status.QUEUED):
            with failing_book_on_error(book), locked(book):
                queue_stale_work(book)


def fail_out_of_time(kind: str, number: int) -> None:
    """Record the end of a task whose worker had to be killed, so that it is not tried again."""
    if kind == BOOK:
        running = StageRun.objects.filter(book=number, status=StageRun.Status.RUNNING)
        running.update(status=StageRun.Status.FAILED, error=OUT_OF_TIME)
    else:
        jobs.fail_running(kind, number, OUT_OF_TIME)


def requeue_abandoned() -> None:
    """Queue again the unfinished books and jobs that no process has and no task waits for."""
    jobs.recover_jobs()
    without_task = Book.objects.filter(~tasks.has_task(BOOK), status__in=UNFINISHED)
    for book in without_task.exclude(pk__in=locked_ids(BOOK)).order_by("pk"):
        with failing_book_on_error(book), locked(book):
            if book.status in UNFINISHED and book.pk not in locked_ids(BOOK):
                was_in_hand = book.status == Book.Status.RUNNING
                book.runs.filter(status=StageRun.Status.RUNNING).update(
                    status=StageRun.Status.WAITING, progress=0
                )
                set_status(book, Book.Status.QUEUED)
                queue_stale_work(book, in_bulk=not was_in_hand)
