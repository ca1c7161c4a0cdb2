"""The shape of a story (paper 002): its accumulated arc, and the nearest of the six shapes."""

from dataclasses import dataclass

import numpy as np
import scipy

from analysis.axes.spectra import Doubles
from analysis.encoder.base import unit

SEGMENTS = 100
ACCUMULATED = 10  # segments
TERMS = 10  # of the Fourier series: up to five rises and falls
POINTS = 100
NO_SHAPE = "no clear shape"
# Each is this many half-waves of a cosine, which starts by falling or by rising.
SHAPES = {
    "rags to riches": (1, -1),
    "riches to rags": (1, 1),
    "man in a hole": (2, 1),
    "Icarus": (2, -1),
    "Cinderella": (3, -1),
    "Oedipus": (3, 1),
}
_SHUFFLES = 199
_LEVEL = 0.05
_NEUTRAL = 1 / 8  # either side of the middle: what labMT's authors leave out
_FEWEST_HITS = 2  # for each segment, on average


@dataclass(frozen=True)
class Shape:
    accumulated: Doubles  # at the common length
    smoothed: Doubles
    nearest: str
    fit: float  # Pearson's r of the smoothed arc with that shape
    p: float  # how often its shuffled segments fit some shape as well

    @property
    def name(self) -> str:
        return self.nearest if self.p <= _LEVEL else NO_SHAPE


def template(name: str, points: int = POINTS) -> Doubles:
    waves, sign = SHAPES[name]
    return sign * np.cos(np.pi * waves * (np.arange(points) + 0.5) / points)


def without_neutral(values: Doubles) -> Doubles:
    return np.where(np.abs(values - 0.5) >= _NEUTRAL, values, np.nan)


def story_shape(
    values: Doubles, *, segments: int = SEGMENTS, terms: int = TERMS, seed: int = 0
) -> Shape | None:
    """`values` has one for each word, NaN unless it is scored. None if too few are."""
    is_hit = ~np.isnan(values)
    if is_hit.sum() < _FEWEST_HITS * segments:
        return None
    cuts = np.arange(segments) * len(values) // segments
    sums, hits = (np.add.reduceat(one, cuts) for one in (np.nan_to_num(values), is_hit * 1))
    orders = np.tile(np.arange(segments), (1 + _SHUFFLES, 1))
    orders[1:] = np.random.default_rng(seed).permuted(orders[1:], axis=1)
    arc = accumulate(sums, hits)
    smoothed = low_pass(arc, terms)
    fits = _fits(smoothed)
    nearest = int(fits.argmax())
    # Accumulating counts the first and last segments less, so the test has more power without it.
    excess = sums - hits * sums.sum() / hits.sum()
    tested = _fits(low_pass(excess[orders], terms))
    p = float((tested.max(axis=1) >= tested[0, nearest]).mean())
    rough = np.interp(np.linspace(0, 1, POINTS), np.linspace(0, 1, len(arc)), arc)
    return Shape(rough, smoothed, list(SHAPES)[nearest], float(fits[nearest]), p)


def _fits(arcs: Doubles) -> Doubles:
    """Pearson's r of each arc with each shape."""
    centred = (arcs - arcs.mean(axis=-1, keepdims=True)).round(9)
    return np.asarray(unit(centred) @ unit(np.array(list(map(template, SHAPES)))).T)


def accumulate(sums: Doubles, hits: Doubles) -> Doubles:
    """Along the last dimension, the mean score of the words in each run of ten segments."""
    totals, counts = (
        np.lib.stride_tricks.sliding_window_view(one, ACCUMULATED, axis=-1).sum(axis=-1)
        for one in (sums, hits)
    )
    overall = sums.sum(axis=-1, keepdims=True) / hits.sum(axis=-1, keepdims=True)
    return np.asarray(np.where(counts > 0, totals / np.maximum(counts, 1), overall))


def low_pass(arcs: Doubles, terms: int = TERMS, points: int = POINTS) -> Doubles:
    """The mean and the first cosine terms, at a common length.

    Cosines mirror an arc at its ends, where sines and cosines would join its end to its start.
    """
    kept = scipy.fft.dct(arcs, norm="forward")[..., : terms + 1]
    return np.asarray(scipy.fft.idct(kept, n=points, norm="forward"))
