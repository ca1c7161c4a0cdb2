"""Statistics that several subjects share. Where one is undefined it is None, never NaN."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

_CONSTANT = 1e-12


def cohens_d(first: ArrayLike, second: ArrayLike) -> float | None:
    """(mean of the first - mean of the second) / their pooled standard deviation."""
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    freedom = len(one) + len(other) - 2
    if not (len(one) and len(other) and freedom):
        return None
    deviation = np.sqrt((one.var() * len(one) + other.var() * len(other)) / freedom)
    return float((one.mean() - other.mean()) / deviation) if deviation > _CONSTANT else None


def pearson(first: ArrayLike, second: ArrayLike) -> float | None:
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(one) < 2 or min(one.std(), other.std()) < _CONSTANT:
        return None
    return float(np.corrcoef(one, other)[0, 1])


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    return pearson(scipy.stats.rankdata(first), scipy.stats.rankdata(second))


def median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.median(known)) if known else None
