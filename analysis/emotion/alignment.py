"""Compare arcs of different lengths, each on its own time (Vishnubhotla et al., 2024)."""

import numpy as np
import scipy
from numpy.typing import NDArray

from analysis.document.arrays import Doubles
from analysis.emotion.dynamics import rolling_arc
from analysis.inference.statistics import spearman

BIN = 0.01  # of the time: the width that the paper settles on
POINTS = 200  # at which many arcs are aligned at once
ROTATIONS = 200
_FEWEST_BINS = 3

Ranks = NDArray[np.float32]
Steps = NDArray[np.int64]


def binned(arc: Doubles, starts: Doubles, width: float) -> Doubles:
    """The mean of the steps whose times lie in each [start, start + width]."""
    return _means(arc, *_bins(len(arc), starts, width))


def aligned(first: Doubles, second: Doubles, width: float = BIN) -> tuple[Doubles, Doubles]:
    """In bins that move by one step of the shorter arc."""
    starts = _each_step(min(len(first), len(second)), width)
    return binned(first, starts, width), binned(second, starts, width)


def correlation(first: Doubles, second: Doubles, width: float = BIN) -> float | None:
    pair = aligned(first, second, width)
    return spearman(*pair) if len(pair[0]) >= _FEWEST_BINS else None


def thinned(arc: Doubles, points: int, width: float | None = None) -> Doubles:
    """At even steps, each the mean of its surroundings: by default, those nearest to it."""
    width = 1 / points if width is None else width
    return binned(arc, np.linspace(0, 1 - width, points), width)


def rotated(
    values: Doubles, window: int, width: float = BIN, count: int = ROTATIONS, steps: int = POINTS
) -> Doubles:
    """Return count x points: a voice's thinned arc, begun at evenly spaced tokens of a ring.

    The first row is the voice as it stands. The tokens are rotated, not the arc, whose two ends
    would meet in a jump that no window can make. `steps` is that of the shorter arc of a pair:
    under `POINTS`, the bins are those of `aligned`, since so few points raise rho by chance.
    """
    ring = rolling_arc(np.append(values, values[: window - 1]), window)
    starts = _each_step(steps, width) if steps < POINTS else np.linspace(0, 1 - width, POINTS)
    firsts, ends = _bins(len(values) - window + 1, starts, width)
    shifts = (np.arange(count) * len(ring) // count)[:, None]
    return _means(np.tile(ring, 2), firsts + shifts, ends + shifts)


def unit_ranks(curves: Doubles) -> Ranks:
    """Return each row's ranks, centred and of length 1, so that a dot product is Spearman's rho.

    A constant row is all zeros.
    """
    ranks = scipy.stats.rankdata(curves, axis=1).astype(np.float32)
    ranks -= ranks.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(ranks, axis=1, keepdims=True)
    return np.asarray(ranks / np.where(lengths > 0, lengths, 1))


def _each_step(steps: int, width: float) -> Doubles:
    starts = np.linspace(0, 1, steps)
    return starts[starts + width <= 1 + 1e-9]


def _bins(steps: int, starts: Doubles, width: float) -> tuple[Steps, Steps]:
    last = steps - 1
    firsts = np.clip(np.ceil(starts * last - 1e-9).astype(int), 0, last)
    return firsts, np.clip(np.floor((starts + width) * last + 1e-9).astype(int), firsts, last) + 1


def _means(arc: Doubles, firsts: Steps, ends: Steps) -> Doubles:
    sums = np.cumsum(np.append(0, arc))
    # Rounding in the running sum would break ties, which ranks depend on.
    return np.asarray((sums[ends] - sums[firsts]) / (ends - firsts)).round(9)
