"""Descriptive statistics. A single one that is undefined is None, never NaN."""

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

_CONSTANT = 1e-12


def cohens_d(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return (mean of the first - mean of the second) / their pooled standard deviation."""
    deviation = pooled_deviation(first, second)
    return deviation and float((np.asarray(first).mean() - np.asarray(second).mean()) / deviation)


def pooled_deviation(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return the standard deviation of the values about the mean of their own side."""
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    freedom = len(one) + len(other) - 2
    if not (len(one) and len(other) and freedom):
        return None
    deviation = np.sqrt((one.var() * len(one) + other.var() * len(other)) / freedom)
    return float(deviation) if deviation > _CONSTANT else None


def pearson(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Pearson's correlation."""
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(one) < 2 or min(one.std(), other.std()) < _CONSTANT:
        return None
    return float(np.corrcoef(one, other)[0, 1])


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Spearman's rank correlation."""
    return pearson(scipy.stats.rankdata(first), scipy.stats.rankdata(second))


def median(values: list[float | None]) -> float | None:
    """Return the median of the values that are not None."""
    known = [value for value in values if value is not None]
    return float(np.median(known)) if known else None


def group_means(rows: NDArray[np.float64], groups: ArrayLike, count: int) -> NDArray[np.float64]:
    """Return groups x columns: the means of the values that are not NaN, or else NaN."""
    is_known, width = ~np.isnan(rows), rows.shape[1]
    cells = (np.asarray(groups, dtype=np.intp)[:, None] * width + np.arange(width))[is_known]
    sums, sizes = (np.bincount(cells, weights, count * width) for weights in (rows[is_known], None))
    return np.asarray(sums / np.where(sizes, sizes, np.nan)).reshape(count, width)
