"""Put the same queries to the product's search and to an exact scan."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.document.arrays import Floats
from narrdb.pipeline.models import encoder
from narrdb.search.filters import Filters
from narrdb.search.passages import search
from narrdb.search.rankings import CANDIDATES, MAX_RESULTS, nearest_exactly

NEIGHBOURS = 10
_SWEEP = sorted({50, 100, 200, 400, 600, CANDIDATES, MAX_RESULTS})

Figures = dict[str, float]
Places = set[tuple[str, int]]  # books' slugs and chunks' positions


@dataclass(frozen=True)
class Found:
    places: Places
    ms: float


def compare(texts: Sequence[str], filters: Filters, *, sweep: bool = False) -> Figures:
    """A sweep repeats the searches with other values of `hnsw.ef_search`."""
    search("A first search loads the encoder.", filters=filters)
    found, exact, embedding_ms = [], [], []
    # Each search is followed by its scan, so that other work slows both alike.
    for text in texts:
        found.append(_searched(text, filters, CANDIDATES))
        began = time.perf_counter()
        [vector] = encoder().embed([text])
        embedding_ms.append(_ms_since(began))
        exact.append(_scanned(vector, filters))
    figures = _scores(found, exact) | {
        "median_ms": float(np.median([one.ms for one in found])),
        "embedding_p95_ms": float(np.percentile(embedding_ms, 95)),
        "exact_median_ms": float(np.median([one.ms for one in exact])),
    }
    for candidates in _SWEEP if sweep else ():
        # One value at a time: the same query twice in a row would find its pages in the cache.
        scores = _scores([_searched(text, filters, candidates) for text in texts], exact)
        figures |= {f"{name}_at_ef_{candidates}": value for name, value in scores.items()}
    return figures


def _scores(found: Sequence[Found], exact: Sequence[Found]) -> Figures:
    pairs = zip(found, exact, strict=True)
    recalls = [len(one.places & true.places) / len(true.places) for one, true in pairs]
    p95 = float(np.percentile([one.ms for one in found], 95))
    return {
        "recall": float(np.mean(recalls)),
        "p95_ms": p95,
        "speedup": float(np.median([one.ms for one in exact])) / p95,
    }


def _searched(text: str, filters: Filters, candidates: int) -> Found:
    """Timed whole: embedding the text, ranking, and reading the passages."""
    began = time.perf_counter()
    passages = search(text, limit=NEIGHBOURS, filters=filters, candidates=candidates)
    return Found({(one.book, one.position) for one in passages}, _ms_since(began))


def _scanned(vector: Floats, filters: Filters) -> Found:
    """Only the scan is timed."""
    rows = filters.rows()
    began = time.perf_counter()
    ranking = nearest_exactly(rows, vector, NEIGHBOURS)
    ms = _ms_since(began)
    return Found(set(rows.filter(pk__in=dict(ranking)).values_list("book__slug", "position")), ms)


def _ms_since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)
