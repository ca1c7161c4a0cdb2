"""The permutation test: its p-value and chance level, and the sign-flip null.

The other nulls are beside their data: `authors.shuffle_by_author` for class labels,
`analysis.axes.space.phase_randomised` for arcs, and `analysis.networks.null_models` for graphs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.inference.estimates import ALPHA

# Five authors have 16 patterns of signs, up to a mirror image, so p is never under 1/16.
FEWEST_TO_FLIP = 6
_ROUNDING = 1e-9  # must not make a score beat draws that equal it


@dataclass(frozen=True)
class PermutationTest:
    """An observed statistic, larger for a larger effect, and its values under the null."""

    observed: float
    null: NDArray[np.float64]

    @property
    def p(self) -> float:
        """The one-sided p-value."""
        return float(p_value(self.observed, self.null))

    @property
    def chance(self) -> float:
        """The chance level: the mean under the null."""
        return float(np.mean(self.null))

    @property
    def chance_high(self) -> float:
        """The score that one more draw would stay within 95% of the time, however few these are."""
        return float(np.quantile(self.null, 1 - ALPHA, method="weibull"))


def p_value(observed: ArrayLike, null: ArrayLike) -> NDArray[np.float64]:
    """Return (1 + the draws that reach the observed score) / (1 + all draws), along dimension 0."""
    null = np.asarray(null)
    reached = (null >= np.asarray(observed) - _ROUNDING).sum(axis=0)
    return np.asarray((1 + reached) / (1 + len(null)))


def sign_flips(authors: int, draws: int, random: np.random.Generator) -> NDArray[np.float64]:
    """Return draws x authors of ±1, for a score that is the same when every sign is flipped.

    If there are no more patterns than `draws`, these are all but the observed one, which
    `p_value` counts itself. The test is then exact.
    """
    if 2 ** (authors - 1) - 1 > draws:
        return random.choice([-1.0, 1.0], (draws, authors))
    patterns = np.arange(1, 2 ** (authors - 1))
    return 1.0 - 2 * (patterns[:, None] >> np.arange(authors) & 1)
