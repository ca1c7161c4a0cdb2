"""Search by meaning in a large corpus: its recall and its speed against an exact scan."""

import logging
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from analysis.encoder.chunks import cut_chunks
from analysis.errors import UserError
from analysis.readers.files import read_path
from annotations.models import Chunk
from narrdb.benchmarks import export_memory
from narrdb.benchmarks.large_corpus import Embedded, copies, load, sizes, stored_books
from narrdb.benchmarks.scratch import scratch_database
from narrdb.benchmarks.search_trials import NEIGHBOURS, Figures, compare
from narrdb.pipeline.models import encoder
from narrdb.search.filters import Filters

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


def measure(path: Path, chunks: int = CHUNKS) -> Figures:
    """`path` is a book that is not stored, from which the queries are taken."""
    if chunks < NEIGHBOURS:
        raise UserError(f"Ask for at least {NEIGHBOURS} chunks.")
    texts, books = queries(path), stored_books(chunks)
    if sum(len(book.texts) for book in books) < NEIGHBOURS:
        raise UserError("The benchmark copies the stored books' chunks: ingest some books first.")
    if {text for book in books for text in book.texts}.issuperset(texts[::2]):
        raise UserError(f"{path} is stored already; take the queries from a book that is not.")
    figures: Figures = {}
    with scratch_database():
        for step in _steps(texts, books, chunks):
            # A long run that fails late has still shown what it measured.
            logger.info("  %s", ", ".join(f"{key} {round(one, 3)}" for key, one in step.items()))
            figures |= step
    return figures


def _steps(texts: Sequence[str], books: Sequence[Embedded], chunks: int) -> Iterator[Figures]:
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
    yield export_memory.measure()


def queries(path: Path) -> list[str]:
    """From all over the book: in turn a whole chunk, and the longest sentence of one."""
    document = read_path(path)
    chunks = cut_chunks(encoder().tokenizer, document.text, document.body)
    texts = [document.text[slice(*chunk.span)] for chunk in chunks]
    if not texts:
        raise UserError(f"{path} has no text to take queries from.")
    places = np.linspace(0, len(texts) - 1, min(_QUERIES, len(texts)), dtype=int)
    return [
        max(_SENTENCE_END.split(texts[place]), key=len) if i % 2 else texts[place]
        for i, place in enumerate(places)
    ]


def _searches(texts: Sequence[str]) -> Iterator[Figures]:
    logger.info("Searching all the chunks.")
    yield compare(texts, Filters(), sweep=True)
    for name, filters in _FILTERS.items():
        if rows := filters.rows().count():
            logger.info("Searching under a filter that keeps %d rows.", rows)
            filtered = {"rows": rows} | compare(texts, filters)
            yield {f"{key}_at_{name}": filtered[key] for key in _UNDER_A_FILTER}
