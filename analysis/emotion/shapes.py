"""A story's accumulated arc (Khan, Ahsan and Hameed), and the nearest of the six shapes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from numpy.typing import ArrayLike

from analysis.document.arrays import Doubles
from analysis.emotion.red_noise import RedNoise
from analysis.encoder.base import unit
from analysis.inference.authors import author_means
from analysis.inference.estimates import ALPHA, FEWEST_AUTHORS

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
FEWEST_SEGMENTS = 2 * ACCUMULATED
_NEUTRAL = 1 / 8  # either side of the middle: what labMT's authors leave out
_FEWEST_HITS = 2  # for each segment, on average


@dataclass(frozen=True)
class Shape:
    accumulated: Doubles  # at the common length
    smoothed: Doubles
    nearest: str
    fit: float  # Pearson's r of the smoothed arc with that shape
    p: float  # how often red noise with the story's autocorrelation fits some shape as well
    noise: RedNoise

    @property
    def name(self) -> str:
        return self.nearest if self.p <= ALPHA else NO_SHAPE


@dataclass(frozen=True)
class Share:
    """With too few authors, it has no interval and no p."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def template(name: str, points: int = POINTS) -> Doubles:
    waves, sign = SHAPES[name]
    return sign * np.cos(np.pi * waves * (np.arange(points) + 0.5) / points)


def without_neutral(values: Doubles) -> Doubles:
    return np.where(np.abs(values - 0.5) >= _NEUTRAL, values, np.nan)


def story_shape(
    values: Doubles, *, segments: int = SEGMENTS, words: int | None = None, terms: int = TERMS
) -> Shape | None:
    """Return the story's arc and nearest shape, or None if too few of its words are scored.

    `values` has one for each word, NaN unless it is scored. Given `words`, each segment has so many
    and the last has the rest; otherwise there are `segments` of equal length.
    """
    cuts = np.arange(0, len(values), words) if words else None
    segments, is_hit = segments if cuts is None else len(cuts), ~np.isnan(values)
    if segments < FEWEST_SEGMENTS or is_hit.sum() < _FEWEST_HITS * segments:
        return None
    if cuts is None:
        cuts = np.arange(segments) * len(values) // segments
    sums, hits = (np.add.reduceat(one, cuts) for one in (np.nan_to_num(values), is_hit * 1))
    arc = accumulate(sums, hits)
    smoothed = low_pass(arc, terms)
    fits = _fits(smoothed)
    nearest = int(fits.argmax())
    # Accumulating counts the first and last segments less, so the test has more power without it.
    excess = (sums - hits * sums.sum() / hits.sum()).round(9)
    noise = RedNoise.fit(excess)
    p = noise.p_value(float(_fits(low_pass(excess, terms))[nearest]), terms)
    rough = np.interp(np.linspace(0, 1, POINTS), np.linspace(0, 1, len(arc)), arc)
    return Shape(rough, smoothed, list(SHAPES)[nearest], float(fits[nearest]), p, noise)


def clear_share(are_clear: ArrayLike, authors: ArrayLike) -> Share:
    """Estimate the share of an author's books that have a clear shape, and test it against 5%.

    The sum of the authors' shares is taken as a binomial count among the authors, with the interval
    of Clopper and Pearson (1934). That holds even if an author's books are all alike.
    """
    _, shares = author_means(are_clear, authors)
    size, count = len(shares), float(shares.sum())
    if size < FEWEST_AUTHORS:
        return Share(count / size)
    lower, upper = (count, size - count + 1), (count + 1, size - count)
    return Share(
        count / size,
        float(scipy.special.betaincinv(*lower, ALPHA / 2)) if count else 0.0,
        float(scipy.special.betaincinv(*upper, 1 - ALPHA / 2)) if count < size else 1.0,
        # Two-sided, so that it agrees with the interval.
        min(1.0, 2 * float(scipy.special.betainc(*lower, ALPHA))) if count else 1.0,
    )


def _fits(arcs: Doubles) -> Doubles:
    """Pearson's r of each arc with each shape."""
    centred = (arcs - arcs.mean(axis=-1, keepdims=True)).round(9)
    return np.asarray(unit(centred) @ _templates().T)


@cache
def _templates() -> Doubles:
    return np.asarray(unit(np.array(list(map(template, SHAPES)))))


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
