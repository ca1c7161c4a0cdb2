"""The stages in order, and which of them a book still needs."""

from collections.abc import Collection, Iterable
from typing import Any

from django.utils.module_loading import import_string

from annotations.models import Book, StageRun
from narrdb import features
from narrdb.pipeline.stage import Stage

STAGES: tuple[Stage[Any], ...] = tuple(import_string(path)() for path in features.STAGES)
STAGE_NAMES = tuple(stage.name for stage in STAGES)
UNFINISHED = (Book.Status.QUEUED, Book.Status.RUNNING)


def with_dependencies(names: Iterable[str]) -> set[str]:
    """Return the names of these stages, and of all that they follow."""
    found = set(names)
    for stage in reversed(STAGES):
        if stage.name in found:
            found.update(stage.after)
    return found


def stale_stages(
    book: Book, runs: Collection[StageRun], among: Collection[str] = STAGE_NAMES
) -> list[Stage[Any]]:
    """Return the stages whose inputs have changed since their result, and those that follow."""
    stored = {run.stage: run.inputs for run in runs}
    stale: dict[str, Stage[Any]] = {}
    for stage in (stage for stage in STAGES if book.has_models and stage.name in among):
        if stale.keys() & stage.after or stored.get(stage.name) != stage.inputs(book, runs):
            stale[stage.name] = stage
    return list(stale.values())


def mark_stale(book: Book) -> list[Stage[Any]]:
    """Record which stages must run, and the book's status; return those that can.

    A stage cannot run if it has failed for good, or if one that it follows has. The caller
    holds the book's lock.
    """
    runs = {run.stage: run for run in book.runs.all()}
    stale = {stage.name for stage in stale_stages(book, runs.values())}
    blocked: set[str] = set()
    for position, stage in enumerate(STAGES if book.has_models else ()):
        run = runs.get(stage.name) or book.runs.create(stage=stage.name, position=position)
        if stage.name in stale:
            if run.status == StageRun.Status.FAILED or blocked.intersection(stage.after):
                blocked.add(stage.name)
            if run.status == StageRun.Status.DONE:
                book.runs.filter(pk=run.pk).update(status=StageRun.Status.WAITING, progress=0)
        elif run.status != StageRun.Status.DONE:
            # The change that made it stale has been taken back.
            book.runs.filter(pk=run.pk).update(status=StageRun.Status.DONE, attempts=0, error="")

    runnable = [stage for stage in STAGES if stage.name in stale - blocked]
    if not runnable:
        set_status(book, Book.Status.FAILED if blocked else Book.Status.READY)
    elif book.status != Book.Status.RUNNING:
        set_status(book, Book.Status.QUEUED)
    return runnable


def set_status(book: Book, status: str) -> None:
    if book.status != status:
        book.status = status
        book.save(update_fields=("status",))
