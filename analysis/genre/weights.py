"""How far each facet moves unseen books towards their own genre, and the test of it."""

from typing import NamedTuple

import numpy as np
import scipy

from analysis.genre.features import Matrix
from analysis.genre.svm import against_rivals
from analysis.inference.authors import Codes

_LEVEL = 0.95
_CONSTANT = 1e-6  # the kernels have single precision


class Contrast(NamedTuple):
    weight: float
    low: float | None = None
    high: float | None = None
    t: float | None = None
    p: float | None = None


def for_genres(by_pair: Matrix, genres: int) -> Matrix:
    """... x pairs becomes ... x genres: the mean over a genre's rivals."""
    return against_rivals(by_pair, genres).sum(axis=-1) / (genres - 1)


def contrast(pulls: Matrix, authors: Codes, one: Codes, other: Codes, folds: int) -> Contrast:
    """Welch's t-test of two sets of books, on each author's mean in each set.

    t = (mean of one - mean of the other) / sqrt((s1² / n1 + s2² / n2) (1 + k / (k - 1)))

    The last factor is Nadeau and Bengio's for k folds: each book helps to score the others, so
    the scores are not independent. The test is one-sided, since a facet that pulls unseen books
    the wrong way shows only noise.
    """
    sides = [author_means(pulls, authors, books) for books in (one, other)]
    weight, sizes = float(sides[0].mean() - sides[1].mean()), np.array(list(map(len, sides)))
    if sizes.min() < 2:
        return Contrast(weight)
    variances = np.array([side.var(ddof=1) for side in sides]) / sizes
    error = float(np.sqrt(variances.sum() * (1 + folds / (folds - 1))))
    if error < _CONSTANT:
        return Contrast(weight)
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    reach = error * float(scipy.special.stdtrit(freedom, (1 + _LEVEL) / 2))
    p = float(scipy.special.stdtr(freedom, -weight / error))
    return Contrast(weight, weight - reach, weight + reach, weight / error, p)


def author_means(values: Matrix, authors: Codes, books: Codes) -> Matrix:
    counts = np.bincount(authors[books])
    return np.bincount(authors[books], values[books])[counts > 0] / counts[counts > 0]
