"""Smooth a book's chunk scores into an arc: a curve over narrative time.

A Gaussian filter that is mirrored at the ends multiplies term k of the discrete cosine transform
(DCT) by exp(-(pi k s)^2 / 2), where s is the smoothing. Only the first terms survive that, so
studies hold thousands of arcs as a few terms each. The basis is orthonormal, so means, distances
and principal components are the same for terms as for curves.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.document.arrays import Doubles

ChunkScores = NDArray[np.floating]  # one book: axes x chunks

POINTS = 300
# The Gaussian's standard deviation as a share of the book: the lightest that the article tests.
SMOOTHING = 0.05
_DEVIATIONS = 5  # beyond which a term keeps under four millionths of its size
_FLAT = 1e-9  # an arc that varies less than this is rounding noise


@dataclass(frozen=True)
class Smoother:
    """Converts scores to the DCT terms of their smoothed arc, and terms to curves."""

    points: int = POINTS
    smoothing: float = SMOOTHING
    z_score: bool = False
    resamples_first: bool = False  # even a book with more chunks than points, as the article does

    @property
    def size(self) -> int:
        """How many terms an arc has."""
        if not self.smoothing:
            return self.points
        return min(self.points, math.ceil(_DEVIATIONS / (math.pi * self.smoothing)))

    @property
    def shortest(self) -> int:
        """With fewer values than this, the Gaussian is narrower than one of them."""
        return max(2, math.ceil(1 / self.smoothing)) if self.smoothing else 2

    @property
    def times(self) -> Doubles:
        return np.linspace(0, 1, self.points)

    def terms(self, scores: NDArray[np.floating]) -> Doubles:
        """Return the DCT terms of scores whose last dimension runs through the book."""
        return self.scaled(scores @ self.operator(scores.shape[-1]))

    def curves(self, terms: NDArray[np.floating], points: int | None = None) -> Doubles:
        """Return the curves that `arc` gives for the same scores, resampled to any `points`."""
        if points is None or points == self.points:
            return terms @ self._basis
        return np.asarray(terms @ (_resampling(self.points, points) @ self._basis.T).T)

    def operator(self, length: int) -> Doubles:
        """Return the matrix that takes `length` scores to their terms, before any z-scoring."""
        gains = np.exp(-0.5 * (np.pi * np.arange(self.size) * self.smoothing) ** 2)
        if length > self.points and self.smoothing and not self.resamples_first:
            return _dct_basis(self.size, length).T * gains * math.sqrt(self.points / length)
        return np.asarray(_resampling(length, self.points).T @ self._basis.T) * gains

    def scaled(self, terms: NDArray[np.floating]) -> Doubles:
        """Z-score the arcs if `z_score` is set. A flat arc stays 0."""
        if not self.z_score:
            return np.asarray(terms, dtype=np.float64)
        centred = terms * (np.arange(self.size) > 0)
        deviation = np.linalg.norm(centred, axis=-1, keepdims=True) / math.sqrt(self.points)
        return np.asarray(centred / np.where(deviation > _FLAT, deviation, np.inf), np.float64)

    @cached_property
    def _basis(self) -> Doubles:
        return _dct_basis(self.size, self.points)


def arc(
    scores: ArrayLike, *, points: int = POINTS, smoothing: float = SMOOTHING
) -> NDArray[np.float64]:
    """Return the scores, smoothed by a Gaussian and read off at `points` even steps.

    The article resamples first. For a book of more chunks than points that skips most of the text
    (nineteen chunks in twenty of *War and Peace*), so a longer book is smoothed first.
    """
    values = np.asarray(scores, dtype=np.float64)
    if len(values) > points:
        return resample(smooth(values, smoothing), points)
    return smooth(resample(values, points), smoothing)


def resample(values: NDArray[np.float64], points: int) -> NDArray[np.float64]:
    """Interpolate linearly, at even steps from the first value to the last."""
    steps = np.linspace(0, len(values) - 1, points)
    return np.asarray(np.interp(steps, np.arange(len(values)), values))


def smooth(values: NDArray[np.float64], smoothing: float) -> NDArray[np.float64]:
    """Apply a Gaussian filter with sigma = smoothing x length, mirrored at the ends."""
    if smoothing == 0:
        return values
    return np.asarray(
        scipy.ndimage.gaussian_filter1d(values, smoothing * len(values), mode="reflect")
    )


def _dct_basis(size: int, length: int) -> Doubles:
    rows = np.cos(np.pi * np.outer(np.arange(size), np.arange(length) + 0.5) / length)
    rows[0] /= math.sqrt(2)
    return rows * math.sqrt(2 / length)


def _resampling(length: int, points: int) -> "scipy.sparse.csr_array":
    steps = np.linspace(0, length - 1, points)
    left = np.minimum(steps.astype(int), length - 2)
    weights = np.concatenate([1 - (steps - left), steps - left])
    places = (np.tile(np.arange(points), 2), np.concatenate([left, left + 1]))
    return scipy.sparse.csr_array((weights, places), shape=(points, length))
