"""Utterance emotion dynamics: a voice's arc, and the fourteen metrics of paper 001's Appendix A."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.axes.spectra import Doubles

WINDOW = 500  # tokens, whether or not the lexicon has them
_POLAR = (0.33, 0.67)
_ROUNDING = 1e-9  # in a running sum, which must not look like leaving the home base
_OF_DISPLACEMENTS = ("peak_distance", "displacement_length", "rise_rate", "recovery_rate")
METRICS = (
    *("mean", "variability"),
    *(side + name for side in ("", "low_", "high_") for name in _OF_DISPLACEMENTS),
)


@dataclass(frozen=True)
class Displacements:
    """The maximal runs of steps outside the home base."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    peaks: NDArray[np.int64]  # the first step that lies farthest out
    distances: Doubles  # of those, from the edge of the home base
    are_high: NDArray[np.bool_]


def polar(values: Doubles) -> Doubles:
    """Without the neutral values, which would flatten the arc."""
    return np.where((values <= _POLAR[0]) | (values >= _POLAR[1]), values, np.nan)


def rolling_arc(values: Doubles, window: int = WINDOW) -> Doubles:
    """The mean of the values that are not NaN in each window, which moves by one token. O(n).

    A window with none lies on the line between its neighbours. Empty if there is no such mean.
    """
    is_hit = ~np.isnan(values)
    sums, hits = (np.cumsum(np.append(0, one)) for one in (np.nan_to_num(values), is_hit))
    sums, hits = sums[window:] - sums[:-window], hits[window:] - hits[:-window]
    if not len(known := np.flatnonzero(hits)):
        return np.zeros(0)
    if len(known) == len(hits):
        return np.asarray(sums / hits)
    return np.asarray(np.interp(np.arange(len(hits)), known, sums[known] / hits[known]))


def displacements(arc: Doubles) -> Displacements:
    """The home base is the arc's mean ± one population standard deviation."""
    offsets = arc - arc.mean()
    beyond = np.abs(offsets) - arc.std()
    sides = np.sign(offsets) * (beyond > _ROUNDING)
    cuts = np.flatnonzero(np.diff(sides, prepend=2))
    lengths = np.diff(cuts, append=len(arc))
    farthest = np.maximum.reduceat(beyond, cuts)
    at_peak = np.flatnonzero(beyond >= np.repeat(farthest, lengths) - _ROUNDING)
    peaks, outside = at_peak[np.searchsorted(at_peak, cuts)], sides[cuts] != 0
    columns = (cuts, cuts + lengths, peaks, farthest, sides[cuts] > 0)
    return Displacements(*(column[outside] for column in columns))


def metrics(arc: Doubles) -> dict[str, float | None]:
    """A rate is the peak's distance over the steps before or after it, where there are any."""
    runs = displacements(arc)
    before, after = runs.peaks - runs.starts, runs.ends - 1 - runs.peaks
    rates = (runs.distances / np.where(steps, steps, np.nan) for steps in (before, after))
    columns = np.array([runs.distances, runs.ends - runs.starts, *rates])
    chosen = (columns, columns[:, ~runs.are_high], columns[:, runs.are_high])
    found = [float(arc.mean()), float(arc.std()), *(_mean(row) for part in chosen for row in part)]
    return dict(zip(METRICS, found, strict=True))


def _mean(values: Doubles) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None
