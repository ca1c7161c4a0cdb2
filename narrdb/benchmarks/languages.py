"""The time that a book takes for each token, beside a book in another language."""

import time
from pathlib import Path

from annotations.arrays import load_evidence
from narrdb.benchmarks.whole_analysis import analyse, peak_megabytes, scratch_copy

_WARM_UP = 5000  # characters, which load the language's models


def measure(book: Path, baseline: Path) -> dict[str, float]:
    (base_tokens, base_seconds), (tokens, seconds) = _timed(baseline), _timed(book)
    return {
        "tokens": tokens,
        "total_s": seconds,
        "baseline_tokens": base_tokens,
        "baseline_total_s": base_seconds,
        "ratio_per_token": (seconds / tokens) / (base_seconds / base_tokens),
        "peak_memory_mb": peak_megabytes(),
    }


def _timed(path: Path) -> tuple[int, float]:
    """Its words and punctuation marks, and the seconds that storing and analysing them take."""
    with scratch_copy(path, _WARM_UP) as (opening, _):
        analyse(opening)
    began = time.perf_counter()
    with scratch_copy(path) as (book, _):
        analyse(book)
        seconds = time.perf_counter() - began
        return len(load_evidence(book).words), seconds
