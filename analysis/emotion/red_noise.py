"""Red noise: the null of a story's shape, in which neighbouring segments are alike but aimless.

A story's segments are modelled as white noise plus an AR(1) drift. Everything is done on their
cosine terms, which are nearly independent, with variances that the model's spectrum gives.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import scipy

from analysis.document.arrays import Doubles

MODELLED_TERMS = 99  # finer ones leave no trace in a smoothed arc
_SHAPE_TERMS = 3  # the six shapes are the first three cosines, either way up
# The models, which are equally likely beforehand. Drifts that fade within a sixth of the story
# were too few: 8% of real novels, rotated at random, then had a clear shape.
_MEMORIES = (1, 2, 4, 8, 16, 32)  # hundredths of the story, in which the likeness falls to 1/e
_DRIFT_SHARES = (0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)  # of the variance
_DRAWS = 19_999


@dataclass(frozen=True)
class RedNoise:
    """The models of one story's noise, each with its probability."""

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
