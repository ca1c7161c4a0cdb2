"""Run a book's stale stages until none is left."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.utils import timezone

from analysis.errors import UserError
from annotations.locks import locked
from annotations.models import Book, StageRun
from narrdb.database.connection import DATABASE_ERRORS, full_disk_message, is_connection_lost
from narrdb.pipeline.plan import mark_stale, set_status, with_dependencies
from narrdb.pipeline.stage import (
    OutdatedError,
    Progress,
    Stage,
    collecting_seldom,
    return_freed_memory,
    same_but_for_labels,
)
from narrdb.workers import tasks
from narrdb.workers.tasks import BOOK, work_lock

# A stage that kills its worker, as by using up the memory, must not do so for ever.
MAX_ATTEMPTS = 3
OUT_OF_TIME = "It ran out of time."
_PROGRESS_SECONDS = 0.5  # as often as a person would look
Watcher = Callable[[str, float], None]

logger = logging.getLogger(__name__)


def bring_up_to_date(book_id: int, watcher: Watcher | None = None) -> bool:
    """Run what is stale. False if another process has the book, and will do so instead."""
    while run_stale_stages(book_id, watcher):
        # The task for a change made just now may have met this lock, and left the work to it.
        if not Book.objects.filter(pk=book_id, status=Book.Status.QUEUED).exists():
            return True
    return False


def run_stale_stages(
    book_id: int, watcher: Watcher | None = None, *, quick_only: bool = False
) -> bool:
    """Run each stale stage at most once, so that no book keeps a worker from the others.

    With `quick_only`, a stage that would be slow is left out, with those that follow it.
    A book that needs more is left queued, without a task. False if another process has it.
    """
    with work_lock(book_id) as acquired:
        if acquired and (book := Book.objects.filter(pk=book_id).first()):
            already_run: set[Stage[Any]] = set()
            with failing_book_on_error(book), collecting_seldom():
                while started := _start_next(book, already_run, quick_only):
                    already_run.add(started[0])
                    _run(book, *started, watcher)
                    return_freed_memory()
    return acquired


@contextmanager
def failing_book_on_error(book: Book) -> Iterator[None]:
    """Fail a book whose stages cannot be planned, or recovery would come back to it for ever."""
    try:
        yield
    except DATABASE_ERRORS:
        raise
    except Exception as error:
        logger.debug("No stage of %s could start.", book.slug, exc_info=True)
        # It may just have been deleted.
        with suppress(UserError), locked(book):
            # Even if every stage is done, the page needs one to show the cause.
            if run := book.runs.exclude(status=StageRun.Status.DONE).first() or book.runs.first():
                _fail(run, describe_error(error))
            set_status(book, Book.Status.FAILED)


def describe_error(error: Exception) -> str:
    """Return the error as one line that the database can store."""
    reason = str(error).replace("\0", "").strip()
    if isinstance(error, UserError):
        return reason
    return full_disk_message(error) or f"{type(error).__name__}: " + reason.partition("\n")[0]


def too_many_attempts(attempts: int) -> str:
    return f"Its worker was stopped {attempts} times: it may lack memory, or lose the database."


def progress_reporter(save: Callable[[float], int], watcher: Progress | None) -> Progress:
    """Return a `Progress` that tells the watcher of every step, and the database of a few.

    `save` counts the rows that it changed. If the row has been deleted, the work stops.
    """
    last = time.monotonic()

    def report(share: float) -> None:
        nonlocal last
        if watcher:
            watcher(share)
        if time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            if not save(share):
                raise OutdatedError

    report(0)
    return report


def _start_next(
    book: Book, already_run: set[Stage[Any]], quick_only: bool
) -> tuple[Stage[Any], StageRun, dict[str, Any]] | None:
    with locked(book):
        tasks.drop(BOOK, book.pk)
        while stale := mark_stale(book):
            slow = {stage.name for stage in stale if quick_only and stage.is_slow(book)}
            stage = next((one for one in stale if not slow & with_dependencies([one.name])), None)
            if stage is None or stage in already_run:
                set_status(book, Book.Status.QUEUED)
                break
            run = book.runs.get(stage=stage.name)
            if run.attempts >= MAX_ATTEMPTS:
                _fail(run, too_many_attempts(run.attempts))
                continue
            run.status, run.progress, run.error = StageRun.Status.RUNNING, 0, ""
            run.attempts += 1
            run.save()
            set_status(book, Book.Status.RUNNING)
            return stage, run, stage.inputs(book)
    return None


def _run(
    book: Book, stage: Stage[Any], run: StageRun, inputs: dict[str, Any], watcher: Watcher | None
) -> None:
    began = time.perf_counter()
    try:
        watching = partial(watcher, run.stage) if watcher else None
        result = stage.compute(
            book, progress_reporter(lambda at: _update(run, progress=at), watching)
        )
        with locked(book):
            if not book.has_models or not same_but_for_labels(inputs, stage.inputs(book)):
                raise OutdatedError
            stage.store(book, result)
            _update(
                run,
                status=StageRun.Status.DONE,
                progress=1,
                attempts=0,
                results=run.results + 1,
                finished=timezone.now(),
                seconds=time.perf_counter() - began,
                inputs=inputs,
                provenance=stage.provenance(book),
            )
    except OutdatedError:
        _update(run, status=StageRun.Status.WAITING, attempts=0)
    except KeyboardInterrupt:
        _update(run, status=StageRun.Status.WAITING, attempts=run.attempts - 1)
        raise
    except SystemExit:
        # This is how django-q2 ends a task that has run past its limit.
        _fail(run, OUT_OF_TIME)
        raise
    except UserError as error:
        _fail(run, describe_error(error))
    except Exception as error:
        if is_connection_lost(error):
            # The lock went with the connection, and recovery will queue the book again.
            raise
        logger.debug("The stage %s of %s failed.", stage.name, book.slug, exc_info=True)
        _fail(run, describe_error(error))


def _fail(run: StageRun, error: str) -> None:
    _update(run, status=StageRun.Status.FAILED, error=error)


def _update(run: StageRun, **values: Any) -> int:
    """Unlike `save`, this does nothing if the book has been deleted."""
    return StageRun.objects.filter(pk=run.pk).update(**values)
