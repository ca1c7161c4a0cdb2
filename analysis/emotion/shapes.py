"""A story's accumulated arc (Khan, Ahsan and Hameed), its nearest of the six shapes, and a test."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import scipy
from numpy.typing import ArrayLike

from analysis.document.arrays import Doubles
from analysis.encoder.base import unit
from analysis.inference.authors import author_means
from analysis.inference.estimates import ALPHA, FEWEST_AUTHORS

MODELLED_TERMS = 99  # finer ones leave no trace in a smoothed arc
_SHAPE_TERMS = 3  # the six shapes are the first three cosines, either way up
# The models, which are equally likely beforehand. Drifts that fade within a sixth of the story
# were too few: 8% of real novels, rotated at random, then had a clear shape.
_MEMORIES = (1, 2, 4, 8, 16, 32)  # hundredths of the story, in which the likeness falls to 1/e
_DRIFT_SHARES = (0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)  # of the variance
_DRAWS = 19_999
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
class RedNoise:
    """The null of a story's shape, in which neighbouring segments are alike but aimless.

    The segments are modelled as white noise plus an AR(1) drift, and each model has a probability.
    Everything is done on their cosine terms, which are nearly independent, with variances that the
    model's spectrum gives.
    """

    segments: int
    cosines: Doubles  # the story's own terms, without the mean
    probabilities: Doubles

    @classmethod
    def fit(cls, values: Doubles) -> "RedNoise":
        """Weigh each model by Whittle's likelihood, at its best scale.

        The terms that make the six shapes are left out, or a true shape would pass for a drift.
        """
        cosines = scipy.fft.dct(values)[1 : MODELLED_TERMS + 1]
        squares, spectra = cosines[_SHAPE_TERMS:] ** 2, _spectra()[:, _SHAPE_TERMS : len(cosines)]
        scales = (squares / spectra).sum(axis=1).clip(min=1e-300)
        likelihoods = -(np.log(spectra).sum(axis=1) + len(squares) * np.log(scales)) / 2
        return cls(len(values), cosines, scipy.special.softmax(likelihoods))

    def p_value(self, fit: float, terms: int) -> float:
        """Return how often this noise, smoothed to `terms`, has so high an r with some shape."""
        beaten = [one.searchsorted(fit) for one in _best_fits(min(terms, len(self.cosines)))]
        return min(1.0, float(1 - self.probabilities @ beaten / (_DRAWS + 1)))

    def whitened(self, terms: int) -> Doubles:
        """Return the story's first terms, each over its standard deviation in this noise."""
        own = np.pad(self.cosines, (0, terms))[:terms]
        return np.asarray(own / np.sqrt(self.probabilities @ _spectra())[:terms])

    def colour(self, normals: Doubles, random: np.random.Generator) -> Doubles:
        """Turn draws x `MODELLED_TERMS` standard normals into the terms of surrogate stories."""
        models = random.choice(len(self.probabilities), len(normals), p=self.probabilities)
        return np.asarray(normals * np.sqrt(_spectra())[models])

    def rotated(self, starts: Doubles) -> Doubles:
        """Return the terms of the story itself, begun at each of these shares of its length."""
        values = scipy.fft.idct([0, *self.cosines])
        places = (starts * len(values)).astype(int)[:, None] + np.arange(len(values))
        terms = scipy.fft.dct(values[places % len(values)])[:, 1:]
        return np.pad(terms, ((0, 0), (0, MODELLED_TERMS - len(self.cosines))))


@dataclass(frozen=True)
class Shape:
    """One story's arc, and how well it fits the nearest of the six shapes."""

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
class ClearShare:
    """The share of books with a clear shape. With too few authors, it has no interval or p."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def template(name: str, points: int = POINTS) -> Doubles:
    """Return the ideal curve of one of the `SHAPES`."""
    waves, sign = SHAPES[name]
    return sign * np.cos(np.pi * waves * (np.arange(points) + 0.5) / points)


def without_neutral(values: Doubles) -> Doubles:
    """Replace with NaN the scores that lie near the middle of the scale."""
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


def clear_share(are_clear: ArrayLike, authors: ArrayLike) -> ClearShare:
    """Estimate the share of an author's books that have a clear shape, and test it against 5%.

    The sum of the authors' shares is taken as a binomial count among the authors, with the interval
    of Clopper and Pearson (1934). That holds even if an author's books are all alike.
    """
    _, shares = author_means(are_clear, authors)
    size, count = len(shares), float(shares.sum())
    if size < FEWEST_AUTHORS:
        return ClearShare(count / size)
    lower, upper = (count, size - count + 1), (count + 1, size - count)
    return ClearShare(
        count / size,
        float(scipy.special.betaincinv(*lower, ALPHA / 2)) if count else 0.0,
        float(scipy.special.betaincinv(*upper, 1 - ALPHA / 2)) if count < size else 1.0,
        # Two-sided, so that it agrees with the interval.
        min(1.0, 2 * float(scipy.special.betainc(*lower, ALPHA))) if count else 1.0,
    )


def accumulate(sums: Doubles, hits: Doubles) -> Doubles:
    """Return the mean score of the words in each run of ten segments, along the last axis."""
    totals, counts = (
        np.lib.stride_tricks.sliding_window_view(one, ACCUMULATED, axis=-1).sum(axis=-1)
        for one in (sums, hits)
    )
    overall = sums.sum(axis=-1, keepdims=True) / hits.sum(axis=-1, keepdims=True)
    return np.asarray(np.where(counts > 0, totals / np.maximum(counts, 1), overall))


def low_pass(arcs: Doubles, terms: int = TERMS, points: int = POINTS) -> Doubles:
    """Return the arcs smoothed to their mean and first cosine terms, at a common length.

    Cosines mirror an arc at its ends, where sines and cosines would join its end to its start.
    """
    kept = scipy.fft.dct(arcs, norm="forward")[..., : terms + 1]
    return np.asarray(scipy.fft.idct(kept, n=points, norm="forward"))


@cache
def _spectra() -> Doubles:
    """Models x terms: 1 - share + share (1 - r²) / (1 - 2 r cos w + r²)."""
    memories, shares = np.array(list(product(_MEMORIES, _DRIFT_SHARES))).T[..., None]
    r, w = np.exp(-1 / memories), np.pi * np.arange(1, MODELLED_TERMS + 1) / (MODELLED_TERMS + 1)
    return np.asarray(1 - shares + shares * (1 - r**2) / (1 - 2 * r * np.cos(w) + r**2))


@cache
def _best_fits(terms: int) -> Doubles:
    """Models x draws, in order. They are the same for every story, so p depends on no seed."""
    squares = np.random.default_rng(0).standard_normal((terms, _DRAWS)) ** 2
    powers = (squares * spectrum[:terms, None] for spectrum in _spectra())
    return np.sort(np.sqrt([one[:_SHAPE_TERMS].max(axis=0) / one.sum(axis=0) for one in powers]))


def _fits(arcs: Doubles) -> Doubles:
    """Pearson's r of each arc with each shape."""
    centred = (arcs - arcs.mean(axis=-1, keepdims=True)).round(9)
    return np.asarray(unit(centred) @ _templates().T)


@cache
def _templates() -> Doubles:
    return np.asarray(unit(np.array(list(map(template, SHAPES)))))
