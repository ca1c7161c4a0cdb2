"""Compare arcs of different lengths, each on its own time from 0 to 1: paper 001's Appendix E."""

import numpy as np
import scipy
from numpy.typing import NDArray

from analysis.axes.spectra import Doubles
from analysis.statistics import spearman

BIN = 0.01  # of the time: the width that the paper settles on
_FEWEST_BINS = 3


def binned(arc: Doubles, starts: Doubles, width: float) -> Doubles:
    """The mean of the steps whose times lie in each [start, start + width]."""
    last, sums = len(arc) - 1, np.cumsum(np.append(0, arc))
    firsts = np.clip(np.ceil(starts * last - 1e-9).astype(int), 0, last)
    ends = np.clip(np.floor((starts + width) * last + 1e-9).astype(int), firsts, last) + 1
    # Rounding in the running sum would break ties, which ranks depend on.
    return np.asarray((sums[ends] - sums[firsts]) / (ends - firsts)).round(9)


def aligned(first: Doubles, second: Doubles, width: float = BIN) -> tuple[Doubles, Doubles]:
    """In bins that move by one step of the shorter arc."""
    starts = np.linspace(0, 1, min(len(first), len(second)))
    starts = starts[starts + width <= 1 + 1e-9]
    return binned(first, starts, width), binned(second, starts, width)


def correlation(first: Doubles, second: Doubles, width: float = BIN) -> float | None:
    pair = aligned(first, second, width)
    return spearman(*pair) if len(pair[0]) >= _FEWEST_BINS else None


def thinned(arc: Doubles, points: int, width: float | None = None) -> Doubles:
    """At even steps, each the mean of its surroundings: by default, those nearest to it."""
    width = 1 / points if width is None else width
    return binned(arc, np.linspace(0, 1 - width, points), width)


def all_correlations(curves: Doubles) -> NDArray[np.float32]:
    """Spearman's between every two rows; NaN with a constant one."""
    ranks = scipy.stats.rankdata(curves, axis=1).astype(np.float32)
    ranks -= ranks.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(ranks, axis=1, keepdims=True)
    ranks /= np.where(lengths > 0, lengths, np.nan)
    return np.asarray(ranks @ ranks.T)
