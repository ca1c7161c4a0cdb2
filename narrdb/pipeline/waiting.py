"""Wait at the command line until books are analysed, or a job is done."""

import sys
import time
from collections.abc import Sequence

from django.core.exceptions import ObjectDoesNotExist
from tqdm import tqdm

from analysis.errors import UserError
from annotations.models import Book, Job, StageRun
from narrdb.pipeline import jobs
from narrdb.pipeline.claims import workers_are_running
from narrdb.pipeline.runner import Watcher, bring_up_to_date

_POLL_SECONDS = 0.2
_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"


def wait_for(books: Sequence[Book]) -> list[str]:
    """Show progress until each book is ready or has failed; return a sentence per failure.

    The workers do the analysis if any are running, and otherwise this process does.
    """
    failures = []
    for number, book in enumerate(books, start=1):
        name = f"[{number}/{len(books)}] {book.slug}"
        # With `disable=None` the bar shows on a terminal only, and a log gets one line a book.
        with tqdm(total=1, desc=name, bar_format=_BAR, leave=False, disable=None) as bar:

            def show(stage: str, share: float, name: str = name, bar: tqdm = bar) -> None:
                bar.n = share
                bar.set_description_str(f"{name}: {stage}")

            status = _wait(book, show)
        print(f"{name}: {status}", file=sys.stderr)
        failures += [
            f"{book.slug} failed at the stage {run.stage}: {run.error}"
            for run in book.runs.filter(status=StageRun.Status.FAILED)
        ]
    return failures


def finish(job: Job) -> None:
    """Do the job here, where it waits behind no other, unless a worker has taken it already."""
    with tqdm(total=1, desc=str(job), bar_format=_BAR, leave=False, disable=None) as bar:

        def show(share: float) -> None:
            bar.update(share - bar.n)

        while job.is_unfinished:
            if not jobs.run(str(job._meta.model_name), job.pk, show):
                show(job.progress)
                time.sleep(_POLL_SECONDS)
            try:
                job.refresh_from_db()
            except ObjectDoesNotExist:
                raise UserError(f"{job} has been deleted.") from None
    if job.status == Job.Status.FAILED:
        raise UserError(job.error)


def _wait(book: Book, show: Watcher) -> str:
    statuses = Book.objects.filter(pk=book.pk).values_list("status", flat=True)
    while (status := statuses.all().first()) in (Book.Status.QUEUED, Book.Status.RUNNING):
        if workers_are_running() or not bring_up_to_date(book.pk, show):
            run = book.runs.filter(status=StageRun.Status.RUNNING).first()
            show(*((run.stage, run.progress) if run else ("queued", 0)))
            time.sleep(_POLL_SECONDS)
    return status or "deleted"
