"""The speed of analysing a book: against a notebook, by its length and language, and in bulk."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from analysis.document.spans import Span
from analysis.encoder.loading import load_encoder
from analysis.errors import UserError
from analysis.languages import profile
from analysis.readers.files import read_path
from analysis.syntax.pipeline import spacy_model
from annotations.arrays import load_evidence
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, StageRun
from narrdb.benchmarks.scratch import peak_megabytes, run_stages, scratch_copy
from narrdb.sample import STORY

_WARM_UP = 5000  # characters
_TIMES = 10
_LABELS = 10
# The article on narrative trajectories (Computational Humanities Research, 2026) gives no lengths,
# so its books count as long as the stored ones.
_PAPER_BOOKS = 2965
# Gerlach and Font-Clos (2020) found 3 billion words in Gutenberg's first 50,000 books.
_GUTENBERG_BOOKS, _GUTENBERG_WORDS_A_BOOK = 75_000, 60_000
_HOUR, _GIGABYTE = 3600, 10**9


@dataclass(frozen=True)
class _Timed:
    words: int
    tokens: int  # words and punctuation marks
    seconds: float  # from the file to the last stage stored
    stages: dict[str, float]


def measure_analysis(path: Path, baseline: Path | None) -> dict[str, float]:
    """Times of the whole analysis, of each stage, and of the reruns after single labels."""
    # A file that cannot be read gets its own error, and not the baseline's.
    read_path(path)
    notebook = run_baseline(baseline, path)
    # The notebook does not time loading its models either.
    with scratch_copy(STORY) as (story, _):
        run_stages(story)

    began = time.perf_counter()
    with scratch_copy(path) as (book, user):
        run_stages(book)
        total = time.perf_counter() - began
        metrics = {"words": book.words, "total_s": total}
        for stage, seconds in book.runs.values_list("stage", "seconds"):
            metrics |= {f"{stage}_s": seconds or 0, f"{stage}_share": (seconds or 0) / total}
        metrics |= _measure_reruns(book, user, total)
    metrics |= {"baseline_total_s": notebook["total_s"], "speedup": notebook["total_s"] / total}
    return metrics | {"peak_memory_mb": peak_megabytes()}


def measure_embedding(book: Path, baseline: Path | None) -> dict[str, float]:
    """The int8 encoder's speed against the notebook's, and its agreement with the reference."""
    document = read_path(book)
    text, model = document.text, profile(document.language).encoder
    notebook = run_baseline(baseline, book)
    int8 = load_encoder(model, "int8")

    began = time.perf_counter()
    # The whole text, front matter included, because that is what the notebook embeds.
    chunks = [(chunk.span, chunk.vector) for chunk in int8.read(text, Span(0, len(text)))]
    seconds = time.perf_counter() - began

    exact = load_encoder(model, "reference").embed([text[start:end] for (start, end), _ in chunks])
    cosines = (exact * np.array([vector for _, vector in chunks])).sum(axis=1)
    return {
        "chunks": len(chunks),
        "embed_s": seconds,
        "baseline_embed_s": notebook["embed_s"],
        "speedup": notebook["embed_s"] / seconds,
        "median_cosine": float(np.median(cosines)),
        "lowest_cosine": float(cosines.min()),
    }


def measure_scaling(path: Path) -> dict[str, float]:
    """A long book's times, against those of its first tenth."""
    body = read_path(path).body
    _warm_up(path)
    part = _timed_analysis(path, (body.end - body.start) // _TIMES)
    whole = _timed_analysis(path)
    return {
        "words": whole.words,
        "total_s": whole.seconds,
        "tenth_s": part.seconds,
        "ratio": whole.seconds / part.seconds,
        **{f"{stage}_ratio": whole.stages[stage] / own for stage, own in part.stages.items()},
        "peak_memory_mb": peak_megabytes(),
    }


def measure_languages(book: Path, baseline: Path) -> dict[str, float]:
    """A book's time for each token, against that of a book in another language."""
    _warm_up(baseline)
    base = _timed_analysis(baseline)
    _warm_up(book)
    own = _timed_analysis(book)
    return {
        "tokens": own.tokens,
        "total_s": own.seconds,
        "baseline_tokens": base.tokens,
        "baseline_total_s": base.seconds,
        "ratio_per_token": (own.seconds / own.tokens) / (base.seconds / base.tokens),
        "peak_memory_mb": peak_megabytes(),
    }


def measure_corpus() -> dict[str, float]:
    """What the stored books took to analyse and to keep, and so what larger corpora would.

    Times are one worker's, from each stage's last run. Sizes include the indexes.
    """
    analysed = Book.objects.filter(status=Book.Status.READY, runs__stage="encode")
    if not (words := analysed.aggregate(words=Sum("words"))["words"]):
        raise UserError("This benchmark reports on the analysed books: ingest some first.")
    if Book.objects.filter(status__in=(Book.Status.QUEUED, Book.Status.RUNNING)).exists():
        raise UserError("Some books are still being analysed: `narrdb rerun` waits for them.")
    runs = StageRun.objects.filter(book__in=analysed)
    by_stage = dict(runs.values_list("stage").annotate(Sum("seconds")).order_by("position"))
    books, seconds, size = analysed.count(), sum(by_stage.values()), _bytes_stored()
    metrics = {
        "books": books,
        "failed": Book.objects.filter(status=Book.Status.FAILED).count(),
        "words": words,
        "total_s": seconds,
        "words_per_second": words / seconds,
        "bytes_per_book": size // books,
        "bytes_per_word": size / words,
        **{f"{stage}_share": own / seconds for stage, own in by_stage.items()},
    }
    larger = {
        "paper": _PAPER_BOOKS * words / books,
        "gutenberg": _GUTENBERG_BOOKS * _GUTENBERG_WORDS_A_BOOK,
    }
    for name, their_words in larger.items():
        metrics[f"{name}_hours"] = their_words / words * seconds / _HOUR
        metrics[f"{name}_gb"] = their_words / words * size / _GIGABYTE
    return metrics


def run_baseline(script: Path | None, book: Path) -> dict[str, float]:
    """The notebook's `embed_s` and `total_s`, from a process of its own.

    A script that stands in for it is run as `script BOOK SPACY_MODEL`, and prints them as JSON.
    """
    if script is None:
        command = [sys.executable, "-P", "-m", "narrdb.benchmarks.notebook", str(book)]
    elif script.is_file():
        command = [sys.executable, str(script), str(book), spacy_model("en_core_web_sm")]
    else:
        raise UserError(f"There is no baseline script at {script}; name it with --baseline.")
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise UserError(f"The baseline failed: {finished.stderr.strip().rpartition(chr(10))[2]}")
    seconds: dict[str, float] = json.loads(finished.stdout.splitlines()[-1])
    return seconds


def _measure_reruns(book: Book, user: User, total: float) -> dict[str, float]:
    """Confirm the speakers at the head of the review queue, with a rerun after each."""
    queue = book.turns.filter(speaker__isnull=False, is_labelled=False).order_by("review_rank")
    seconds: list[float] = []
    metrics = {}
    while len(seconds) < _LABELS and (turn := queue.first()):
        began, labelled_at = time.perf_counter(), timezone.now()
        label_speaker(book, turn.span, str(turn.speaker), user=user)
        run_stages(book)
        seconds.append(time.perf_counter() - began)
        if len(seconds) == 1:
            # Annotators see the new speakers before the stages that follow have run.
            later = book.runs.filter(position__gt=book.runs.get(stage="speakers").position)
            waited = sum(run.seconds or 0 for run in later.filter(finished__gte=labelled_at))
            metrics = {"rerun_s": seconds[0], "rerun_share": seconds[0] / total}
            metrics["speakers_rerun_share"] = (seconds[0] - waited) / total
    for name, summary in (("median", np.median), ("mean", np.mean), ("longest", np.max)):
        metrics |= {f"{name}_rerun_share": float(summary(seconds)) / total} if seconds else {}
    return metrics


def _warm_up(path: Path) -> None:
    """Load the models of the book's language."""
    _timed_analysis(path, _WARM_UP)


def _timed_analysis(path: Path, characters: int | None = None) -> _Timed:
    began = time.perf_counter()
    with scratch_copy(path, characters) as (book, _):
        run_stages(book)
        seconds = time.perf_counter() - began
        stages = {run.stage: run.seconds or 0 for run in book.runs.all()}
        return _Timed(book.words, len(load_evidence(book).words), seconds, stages)


def _bytes_stored() -> int:
    tables = [model._meta.db_table for model in apps.get_app_config("annotations").get_models()]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::text[]) AS name", [tables]
        )
        return int(cursor.fetchone()[0])
