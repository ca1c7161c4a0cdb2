"""Turn a book's chunk scores into a curve over narrative time."""

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

POINTS = 300
# The Gaussian's standard deviation as a share of the book: the lightest that the paper tests.
SMOOTHING = 0.05


def arc(
    scores: ArrayLike, *, points: int = POINTS, smoothing: float = SMOOTHING
) -> NDArray[np.float64]:
    """The scores, smoothed by a Gaussian and read off at `points` even steps.

    Paper 000 resamples first. For a book of more chunks than points that skips most of the text
    (nineteen chunks in twenty of *War and Peace*), so a longer book is smoothed first.
    """
    values = np.asarray(scores, dtype=np.float64)
    if len(values) > points:
        return resample(smooth(values, smoothing), points)
    return smooth(resample(values, points), smoothing)


def resample(values: NDArray[np.float64], points: int) -> NDArray[np.float64]:
    """Linear interpolation at even steps from the first value to the last."""
    steps = np.linspace(0, len(values) - 1, points)
    return np.asarray(np.interp(steps, np.arange(len(values)), values))


def smooth(values: NDArray[np.float64], smoothing: float) -> NDArray[np.float64]:
    """A Gaussian filter with sigma = smoothing x length, mirrored at the ends."""
    if smoothing == 0:
        return values
    return np.asarray(
        scipy.ndimage.gaussian_filter1d(values, smoothing * len(values), mode="reflect")
    )
