"""A grouped study of a large corpus, against the analysis of a few novels."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.errors import UserError
from analysis.languages import DEFAULT
from analysis.readers.files import read_path
from annotations.actions.books import add_book
from annotations.models import Arc, Book, StageRun
from narrdb.axes.versions import build_default_axes, current_axes
from narrdb.benchmarks.scratch import peak_megabytes, run_stages, scratch_database
from narrdb.books.stage import EncodeStage
from narrdb.pipeline.freshness import finish_job
from narrdb.sample import add_sample
from narrdb.studies import running

BOOKS = 3000
_FEWEST = 60  # three for each decade
_CHUNKS = (300, 2000)  # from a novella to a long novel

logger = logging.getLogger(__name__)


def measure(novels: Sequence[Path], books: int = BOOKS) -> dict[str, float]:
    """The time of a study of so many synthetic books, and of analysing the novels."""
    if books < _FEWEST:
        raise UserError(f"Ask for at least {_FEWEST} books.")
    documents = list(map(read_path, novels))
    with scratch_database():
        logger.info("Making up %d books.", books)
        chunks = synthetic_books(books)
        logger.info("Studying them by decade.")
        began = time.perf_counter()
        finish_job(running.start("arcs", {"group_by": "decade"}))
        study_s, memory = time.perf_counter() - began, peak_megabytes()
        logger.info("Analysing the novels.")
        run_stages(add_sample())
        began = time.perf_counter()
        for document in documents:
            run_stages(add_book(document).book)
        novels_s = time.perf_counter() - began
    metrics = {"books": books, "chunks": chunks, "study_s": study_s, "novels_s": novels_s}
    return metrics | {"study_share": study_s / novels_s, "peak_memory_mb": memory} | _clustering()


def _clustering() -> dict[str, float]:
    from analysis.emotion.clusters import kohonen_map, svd_modes, ward

    curves = np.random.default_rng(0).normal(size=(1000, 100)).cumsum(axis=1)
    began = time.perf_counter()
    ward(curves, 6)
    svd_modes(curves, 6)
    kohonen_map(curves, 4)
    return {"clustering_1000_arcs_s": time.perf_counter() - began}


def synthetic_books(count: int) -> int:
    """Store books of twenty decades that have only random scores, and count their chunks."""
    build_default_axes(DEFAULT.code)
    random, axes = np.random.default_rng(0), list(current_axes(DEFAULT.code))
    lengths = random.integers(*_CHUNKS, size=count)
    for number, length in enumerate(lengths):
        slug, empty = f"book-{number}", dict.fromkeys(("body_start", "words"), 0)
        book = Book.objects.create(
            slug=slug,
            title=slug,
            digest=slug,
            year=1750 + number % 20 * 10,
            body_end=1,
            length=1,
            status=Book.Status.READY,
            **empty,
        )
        done = {"results": 1, "status": StageRun.Status.DONE, "inputs": EncodeStage().inputs(book)}
        book.runs.create(stage="encode", position=0, **done)
        Arc.objects.bulk_create(
            Arc(book=book, axis=axis, scores=scores.tolist(), curve=[])
            for axis, scores in zip(axes, random.normal(0, 0.05, (len(axes), length)), strict=True)
        )
    return int(lengths.sum())
