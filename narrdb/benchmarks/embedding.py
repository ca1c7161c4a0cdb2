"""The int8 encoder's speed against the notebook, and its agreement with the reference."""

import time
from pathlib import Path

import numpy as np

from analysis.document.spans import Span
from analysis.encoder.loading import load_encoder
from analysis.readers.files import read_path
from narrdb.benchmarks.baseline import run_baseline


def measure(book: Path, baseline: Path) -> dict[str, float]:
    text = read_path(book).text
    notebook = run_baseline(baseline, book)
    int8 = load_encoder(backend="int8")

    began = time.perf_counter()
    # The whole text, front matter included, because that is what the notebook embeds.
    chunks = [(chunk.span, chunk.vector) for chunk in int8.read(text, Span(0, len(text)))]
    seconds = time.perf_counter() - began

    exact = load_encoder(backend="reference").embed([text[start:end] for (start, end), _ in chunks])
    cosines = (exact * np.array([vector for _, vector in chunks])).sum(axis=1)
    return {
        "chunks": len(chunks),
        "embed_s": seconds,
        "baseline_embed_s": notebook["embed_s"],
        "speedup": notebook["embed_s"] / seconds,
        "median_cosine": float(np.median(cosines)),
        "lowest_cosine": float(cosines.min()),
    }
