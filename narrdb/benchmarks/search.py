"""Search by meaning in a large corpus, against an exact scan; and the memory of an export."""

import logging
import multiprocessing
import os
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
import numpy as np
import psutil
from django.db import connection

from analysis.document.arrays import Floats
from analysis.encoder.chunks import cut_chunks
from analysis.errors import UserError
from analysis.languages import DEFAULT
from analysis.readers.files import read_path
from annotations.models import Chunk
from narrdb.benchmarks.large_corpus import EmbeddedBook, copies, load, sizes, stored_books
from narrdb.benchmarks.scratch import scratch_database
from narrdb.pipeline.models import encoder, head_encoder
from narrdb.search.filters import Filters
from narrdb.search.passages import search
from narrdb.search.rankings import CANDIDATES, MAX_RESULTS, nearest_exactly
from narrdb.tables.formats import PARQUET
from narrdb.tables.registry import find_table
from narrdb.tables.rows import select

CHUNKS = 1_000_000
_QUERIES = 100  # puts five above the 95th percentile, and asks for a thousand neighbours
# Every book has rows in these. Of a million, the first is scanned and the second uses the index.
_FILTERS = {
    "1_percent": Filters(position_from=0.495, position_to=0.505),
    "10_percent": Filters(position_from=0.45, position_to=0.55),
}
_UNDER_A_FILTER = ("rows", "recall", "p95_ms", "exact_median_ms")
_SENTENCE_END = re.compile(r"(?<=[.!?])\W*\s")

logger = logging.getLogger(__name__)

_NEIGHBOURS = 10
_SWEEP = sorted({50, 100, 200, 400, 600, CANDIDATES, MAX_RESULTS})

Metrics = dict[str, float]
Places = set[tuple[str, int]]  # books' slugs and chunks' positions

_SAMPLE_SECONDS = 0.01


@dataclass(frozen=True)
class _TimedResult:
    places: Places
    ms: float


def measure(path: Path, chunks: int = CHUNKS) -> Metrics:
    """Recall, latency and sizes. `path` is a book that is not stored, to take the queries from."""
    if chunks < _NEIGHBOURS:
        raise UserError(f"Ask for at least {_NEIGHBOURS} chunks.")
    texts, books = queries(path), stored_books(chunks)
    if sum(len(book.texts) for book in books) < _NEIGHBOURS:
        raise UserError("The benchmark copies the stored books' chunks: ingest some books first.")
    if {text for book in books for text in book.texts}.issuperset(texts[::2]):
        raise UserError(f"{path} is stored already; take the queries from a book that is not.")
    metrics: Metrics = {}
    with scratch_database():
        for step in _steps(texts, books, chunks):
            # A long run that fails late has still shown what it measured.
            logger.info("  %s", ", ".join(f"{key} {round(one, 3)}" for key, one in step.items()))
            metrics |= step
    return metrics


def queries(path: Path) -> list[str]:
    """Texts from all over the book: in turn a whole chunk, and the longest sentence of one."""
    document = read_path(path)
    chunks = cut_chunks(head_encoder(DEFAULT.code).tokenizer, document.text, document.body)
    texts = [document.text[slice(*chunk.span)] for chunk in chunks]
    if not texts:
        raise UserError(f"{path} has no text to take queries from.")
    places = np.linspace(0, len(texts) - 1, min(_QUERIES, len(texts)), dtype=int)
    return [
        max(_SENTENCE_END.split(texts[place]), key=len) if i % 2 else texts[place]
        for i, place in enumerate(places)
    ]


def compare(texts: Sequence[str], filters: Filters, *, sweep: bool = False) -> Metrics:
    """Recall and latency against an exact scan. A sweep tries other numbers of candidates."""
    search("A first search loads the encoder.", filters=filters)
    found, exact, embedding_ms = [], [], []
    # Each search is followed by its scan, so that other work slows both alike.
    for text in texts:
        found.append(_timed_search(text, filters, CANDIDATES))
        began = time.perf_counter()
        [vector] = encoder(DEFAULT.code).embed([text])
        embedding_ms.append(_ms_since(began))
        exact.append(_exact_scan(vector, filters))
    metrics = _scores(found, exact) | {
        "median_ms": float(np.median([one.ms for one in found])),
        "embedding_p95_ms": float(np.percentile(embedding_ms, 95)),
        "exact_median_ms": float(np.median([one.ms for one in exact])),
    }
    for candidates in _SWEEP if sweep else ():
        # One value at a time: the same query twice in a row would find its pages in the cache.
        scores = _scores([_timed_search(text, filters, candidates) for text in texts], exact)
        metrics |= {f"{name}_at_ef_{candidates}": value for name, value in scores.items()}
    return metrics


def _measure_export() -> dict[str, float]:
    """The memory that exporting every chunk adds, Arrow included. Parquet holds the most rows."""
    # In a new process, because this one would reuse memory that it has freed.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), django.setup) as pool:
        process = psutil.Process(pool.submit(_connect, connection.settings_dict).result())
        peak = before = process.memory_info().rss
        began, export = time.perf_counter(), pool.submit(_export)
        while wait([export], _SAMPLE_SECONDS).not_done:
            peak = max(peak, process.memory_info().rss)
        return {
            "export_mb": export.result() / 2**20,
            "export_s": time.perf_counter() - began,
            "export_added_memory_mb": (peak - before) / 2**20,
        }


def _steps(texts: Sequence[str], books: Sequence[EmbeddedBook], chunks: int) -> Iterator[Metrics]:
    real = sum(len(book.texts) for book in books)
    logger.info("Loading the %d real chunks.", real)
    load(books)
    logger.info("Searching the real chunks.")
    alone = compare(texts, Filters(), sweep=True)
    recalls = {f"real_{key}": one for key, one in alone.items() if key.startswith("recall")}
    yield {"real_chunks": real} | recalls
    began = time.perf_counter()
    if chunks > real:
        logger.info("Filling up to %d chunks.", chunks)
        load(copies(books, chunks - real))
    yield {"chunks": Chunk.objects.count(), "load_s": time.perf_counter() - began} | sizes()
    yield from _searches(texts)
    logger.info("Exporting.")
    yield _measure_export()


def _searches(texts: Sequence[str]) -> Iterator[Metrics]:
    logger.info("Searching all the chunks.")
    yield compare(texts, Filters(), sweep=True)
    for name, filters in _FILTERS.items():
        if rows := filters.rows().count():
            logger.info("Searching under a filter that keeps %d rows.", rows)
            filtered = {"rows": rows} | compare(texts, filters)
            yield {f"{key}_at_{name}": filtered[key] for key in _UNDER_A_FILTER}


def _scores(found: Sequence[_TimedResult], exact: Sequence[_TimedResult]) -> Metrics:
    pairs = zip(found, exact, strict=True)
    recalls = [len(one.places & true.places) / len(true.places) for one, true in pairs]
    p95 = float(np.percentile([one.ms for one in found], 95))
    return {
        "recall": float(np.mean(recalls)),
        "p95_ms": p95,
        "speedup": float(np.median([one.ms for one in exact])) / p95,
    }


def _timed_search(text: str, filters: Filters, candidates: int) -> _TimedResult:
    """Timed whole: embedding the text, ranking, and reading the passages."""
    began = time.perf_counter()
    passages = search(text, limit=_NEIGHBOURS, filters=filters, candidates=candidates)
    return _TimedResult({(one.book, one.position) for one in passages}, _ms_since(began))


def _exact_scan(vector: Floats, filters: Filters) -> _TimedResult:
    """Only the scan is timed."""
    rows = filters.rows()
    began = time.perf_counter()
    ranking = nearest_exactly(rows, vector, _NEIGHBOURS)
    ms = _ms_since(began)
    return _TimedResult(
        set(rows.filter(pk__in=dict(ranking)).values_list("book__slug", "position")), ms
    )


def _ms_since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)


def _connect(settings: dict[str, Any]) -> int:
    connection.settings_dict.update(settings)
    connection.ensure_connection()
    return os.getpid()


def _export() -> int:
    selection = select(find_table("chunks"))
    return sum(map(len, PARQUET.as_file(selection.types, selection.stream())))
