"""A book's whole analysis, stored, against the notebook; and a rerun after one label."""

import resource
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.files import read_path
from annotations.actions.books import add_book, delete_book
from annotations.actions.speakers import label_speaker
from annotations.arrays import load_evidence
from annotations.models import Book
from narrdb.benchmarks.baseline import run_baseline
from narrdb.pipeline.runner import bring_up_to_date
from narrdb.sample import STORY
from narrdb.workers.claims import claim

_WARM_UP = 5000  # characters


@dataclass(frozen=True)
class Timed:
    words: int
    tokens: int  # words and punctuation marks
    seconds: float  # from the file to the last stage stored
    stages: dict[str, float]


def measure(path: Path, baseline: Path | None) -> dict[str, float]:
    notebook = run_baseline(baseline, path) if baseline else None
    # The notebook does not time loading its models either.
    with scratch_copy(STORY) as (story, _):
        analyse(story)

    began = time.perf_counter()
    with scratch_copy(path) as (book, user):
        analyse(book)
        total = time.perf_counter() - began
        figures = {"words": book.words, "total_s": total}
        for stage, seconds in book.runs.values_list("stage", "seconds"):
            figures |= {f"{stage}_s": seconds or 0, f"{stage}_share": (seconds or 0) / total}
        if turn := book.turns.filter(speaker__isnull=False).order_by("review_rank").first():
            began, labelled_at = time.perf_counter(), timezone.now()
            label_speaker(book, turn.span, str(turn.speaker), user=user)
            analyse(book)
            figures["rerun_s"] = time.perf_counter() - began
            figures["rerun_share"] = figures["rerun_s"] / total
            # Annotators see the new speakers before the stages that follow have run.
            later = book.runs.filter(position__gt=book.runs.get(stage="speakers").position)
            waited = sum(run.seconds or 0 for run in later.filter(finished__gte=labelled_at))
            figures["speakers_rerun_share"] = (figures["rerun_s"] - waited) / total
    if notebook:
        figures |= {"baseline_total_s": notebook["total_s"], "speedup": notebook["total_s"] / total}
    return figures | {"peak_memory_mb": peak_megabytes()}


def warm_up(path: Path) -> None:
    """Load the models of the book's language."""
    timed_analysis(path, _WARM_UP)


def timed_analysis(path: Path, characters: int | None = None) -> Timed:
    began = time.perf_counter()
    with scratch_copy(path, characters) as (book, _):
        analyse(book)
        seconds = time.perf_counter() - began
        stages = {run.stage: run.seconds or 0 for run in book.runs.all()}
        return Timed(book.words, len(load_evidence(book).words), seconds, stages)


@contextmanager
def scratch_copy(path: Path, characters: int | None = None) -> Iterator[tuple[Book, User]]:
    """A stored copy of the book that no worker takes, and a user to label it; both then go.

    With `characters`, its body is cut short after so many.
    """
    name = f"benchmark-{secrets.token_hex(4)}"
    document = read_path(path)
    if characters:
        start, end = document.body
        document = replace(document, body=Span(start, min(end, start + characters)))
    # A line after the body tells this copy from one that the user may have stored.
    document = replace(document, text=f"{document.text}\n{name}")
    with ExitStack() as stack:
        with transaction.atomic():
            user = User.objects.create_user(name, is_superuser=True)
            book = add_book(document, slug=name).book
            stack.enter_context(claim(book.pk))
        try:
            yield book, user
        finally:
            delete_book(book, labels=book.labels.count())
            user.delete()


def analyse(book: Book) -> None:
    bring_up_to_date(book.pk)
    if failed := book.runs.exclude(error="").first():
        raise UserError(f"The stage {failed.stage} failed: {failed.error}")


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
