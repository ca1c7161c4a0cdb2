"""Wait at the command line until books are analysed, or a job is done."""

import sys
import time
from collections.abc import Sequence
from functools import partial

from django.core.exceptions import ObjectDoesNotExist
from tqdm import tqdm

from analysis.errors import UserError
from annotations.models import Book, Job, StageRun
from narrdb.database.outages import patiently
from narrdb.pipeline import jobs
from narrdb.pipeline.plan import UNFINISHED
from narrdb.pipeline.runner import Watcher, bring_up_to_date
from narrdb.pipeline.stage import Progress
from narrdb.workers.claims import count_workers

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

            status, own = patiently(partial(_wait, book, show))
        print(f"{name}: {status}", file=sys.stderr)
        failures += own
    return failures


def finish(job: Job) -> None:
    """Do the job here, where it waits behind no other, unless a worker has taken it already."""
    with tqdm(total=1, desc=str(job), bar_format=_BAR, leave=False, disable=None) as bar:
        patiently(partial(_finish, job, lambda share: bar.update(share - bar.n)))
    if job.status == Job.Status.FAILED:
        raise UserError(job.error)


def _finish(job: Job, show: Progress) -> None:
    while job.is_unfinished:
        if not jobs.run(str(job._meta.model_name), job.pk, show):
            show(job.progress)
            time.sleep(_POLL_SECONDS)
        try:
            job.refresh_from_db()
        except ObjectDoesNotExist:
            raise UserError(f"{job} has been deleted.") from None


def _wait(book: Book, show: Watcher) -> tuple[str, list[str]]:
    """The book's status in the end, and its failures."""
    statuses = Book.objects.filter(pk=book.pk).values_list("status", flat=True)
    while (status := statuses.all().first()) in UNFINISHED:
        if count_workers() or not bring_up_to_date(book.pk, show):
            run = book.runs.filter(status=StageRun.Status.RUNNING).first()
            show(*((run.stage, run.progress) if run else ("queued", 0)))
            time.sleep(_POLL_SECONDS)
    failed = book.runs.filter(status=StageRun.Status.FAILED)
    failures = [f"{book.slug} failed at the stage {run.stage}: {run.error}" for run in failed]
    return status or "deleted", failures
