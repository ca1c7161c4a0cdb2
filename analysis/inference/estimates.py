"""Means, differences and bands over authors: t-tests, intervals and false discovery rates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.inference.authors import author_means
from analysis.inference.statistics import pooled_deviation

ALPHA = 0.05
# With two on a side, Welch's test rejects about one true null in ten.
FEWEST_AUTHORS = 3
_CONSTANT = 1e-9  # a standard error that is rounding noise
# Degrees of freedom that a band's variance at each time borrows from its mean over all times.
_BORROWED = 10


@dataclass(frozen=True)
class Estimate:
    """A value, with Student's interval and two-sided test against zero.

    With too few authors, or no spread among them, there is no `error`, and all that follows from
    it is None.
    """

    value: float
    authors: tuple[int, ...]  # behind it; for a difference, on each side
    error: float | None = None
    freedom: float = 0
    alpha: float = ALPHA  # one less the interval's level
    q: float | None = None  # see `fdr_adjusted`

    @property
    def t(self) -> float | None:
        return None if self.error is None else self.value / self.error

    @property
    def p(self) -> float | None:
        t = self.t
        return None if t is None else float(2 * scipy.special.stdtr(self.freedom, -abs(t)))

    @property
    def low(self) -> float | None:
        return None if self.error is None else self.value - self._critical * self.error

    @property
    def high(self) -> float | None:
        return None if self.error is None else self.value + self._critical * self.error

    @property
    def is_shown(self) -> bool:
        """Whether the interval excludes zero."""
        return self.t is not None and abs(self.t) >= self._critical

    def covers(self, value: float) -> bool | None:
        """Return whether the interval holds the value, or None if there is no interval."""
        if self.error is None:
            return None
        return abs(self.value - value) <= self._critical * self.error

    @property
    def _critical(self) -> float:
        return float(scipy.special.stdtrit(self.freedom, 1 - self.alpha / 2))


@dataclass(frozen=True)
class Band:
    """Curves along the last dimension. The edges are NaN where there are too few authors."""

    middle: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def mean(values: ArrayLike, authors: ArrayLike) -> Estimate:
    """Estimate the mean of the authors' means, by a one-sample t-test. `values` is not empty."""
    _, means = author_means(values, authors)
    estimate = Estimate(float(means.mean()), (len(means),))
    if len(means) < FEWEST_AUTHORS or (error := means.std(ddof=1) / len(means) ** 0.5) < _CONSTANT:
        return estimate
    return replace(estimate, error=float(error), freedom=len(means) - 1)


def difference(
    first: ArrayLike, first_authors: ArrayLike, second: ArrayLike, second_authors: ArrayLike
) -> Estimate:
    """Estimate the mean of the first authors' means less that of the second's. Neither is empty.

    variance = sum over authors of (a - b)², where a = (their first mean - the mean of all first
    means) / sqrt(n (n - 1)), or 0 if they are not on that side, and b likewise.

    That is Welch's test if no author is on both sides, and the paired test if all are. A side of a
    few authors often happens to look tight, and no finding should rest on that. So Satterthwaite's
    degrees of freedom are at most what equal spreads would give, and the variance between separate
    sides is at least Student's pooled one. Neither changes a test of sides of equal size.
    """
    sides = author_means(first, first_authors), author_means(second, second_authors)
    sizes = np.array([len(codes) for codes, _ in sides])
    estimate = Estimate(float(sides[0][1].mean() - sides[1][1].mean()), tuple(sizes.tolist()))
    if sizes.min() < FEWEST_AUTHORS:
        return estimate
    everyone = np.union1d(sides[0][0], sides[1][0])
    residuals, weights = np.zeros((2, 2, len(everyone)))
    for side, (codes, means) in enumerate(sides):
        places, size = np.searchsorted(everyone, codes), len(codes)
        residuals[side, places] = (means - means.mean()) / np.sqrt(size * (size - 1))
        weights[side, places] = 1 / size**2
    squares = (residuals[0] - residuals[1]) ** 2
    if (error := np.sqrt(squares.sum())) < _CONSTANT:
        return estimate
    if len(everyone) == sizes.sum():
        pooled = pooled_deviation(sides[0][1], sides[1][1]) or 0
        error = max(error, pooled * np.sqrt((1 / sizes).sum()))
    # 0: on the first side only; 1: on the second only; 2: on both.
    strata = (weights[0] > 0) + 2 * (weights[1] > 0) - 1
    each = 1 - 1 / np.array([*sizes, sizes.min()])
    freedoms = np.bincount(strata, minlength=3) * each
    freedom = min(
        _satterthwaite(np.bincount(strata, variances, minlength=3), freedoms)
        for variances in (squares, weights.sum(axis=0))
    )
    return replace(estimate, error=float(error), freedom=freedom)


def fdr_adjusted(estimates: Sequence[Estimate], share: float = 1) -> list[Estimate]:
    """Correct a family of estimates for multiple testing, by the false discovery rate.

    Each gets q, its p adjusted by Benjamini and Hochberg (1995), and an interval at the level
    1 - 0.05 R / m of Benjamini and Yekutieli (2005), where R of the m tests have q <= 0.05, and R
    counts as 1 if none has. So an interval excludes zero just where q <= 0.05.

    Families that divide one error rate between them each give their `share` of it.
    """
    q_values = benjamini_hochberg([one.p for one in estimates])
    q_values = [None if q is None else min(1.0, q / share) for q in q_values]
    tested = [q for q in q_values if q is not None]
    alpha = share * ALPHA * max(1, sum(q <= ALPHA for q in tested)) / max(1, len(tested))
    return [replace(one, q=q, alpha=alpha) for one, q in zip(estimates, q_values, strict=True)]


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """Return each p-value adjusted for the false discovery rate among all that exist."""
    known = [p for p in p_values if p is not None]
    q_values = iter(scipy.stats.false_discovery_control(known).tolist() if known else ())
    return [None if p is None else next(q_values) for p in p_values]


def simultaneous_band(
    curves: ArrayLike, authors: ArrayLike, draws: int, random: np.random.Generator
) -> Band:
    """Estimate the mean of the authors' mean curves, with a band that holds all of it at 95%.

    `curves` is books x ... x time. The band is the mean ± c standard errors. c is the 95th
    percentile of the largest |t| along the curve in a multiplier bootstrap of the authors, each
    draw divided by a chi variate as Student's t is. The variance at each time is shrunk towards
    its mean over time, since a few curves all cross somewhere and would pinch the band there.
    """
    _, means = author_means(curves, authors)
    size, middle = len(means), means.mean(axis=0)
    if size < FEWEST_AUTHORS:
        return Band(middle, np.full_like(middle, np.nan), np.full_like(middle, np.nan))
    freedom, residuals = size - 1, means - middle
    variance = residuals.var(axis=0, ddof=1)
    variance = freedom * variance + _BORROWED * variance.mean(axis=-1, keepdims=True)
    error = np.sqrt(variance / (freedom + _BORROWED) / size)
    multipliers = random.normal(size=(draws, size))
    multipliers /= np.sqrt(size * random.chisquare(freedom, (draws, 1)))
    t = np.tensordot(multipliers, residuals / np.maximum(error, _CONSTANT), axes=1)
    reach = error * np.quantile(np.abs(t, out=t).max(axis=-1, keepdims=True), 1 - ALPHA, axis=0)
    return Band(middle, middle - reach, middle + reach)


def _satterthwaite(variances: NDArray[np.number], freedoms: NDArray[np.number]) -> float:
    used = freedoms > 0
    return float(variances.sum() ** 2 / (variances[used] ** 2 / freedoms[used]).sum())
