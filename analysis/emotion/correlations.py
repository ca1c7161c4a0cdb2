"""Correlate the arcs of voices, and test the correlations against their chance level.

Arcs of different lengths are aligned in bins, each on its own time (Vishnubhotla et al., 2024).
An arc is smooth, and a short one has only one or two turns, so unrelated voices often correlate at
±0.8. Chance is therefore the correlation of the same voices when each begins at another of its
tokens (`rotated_arcs`), which keeps their lengths and their autocorrelation.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.document.arrays import Doubles
from analysis.emotion.dynamics import rolling_arc
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import FEWEST_AUTHORS, Estimate, mean
from analysis.inference.permutation_tests import PermutationTest
from analysis.inference.statistics import spearman

BIN = 0.01  # of the time: the width that the paper settles on
POINTS = 200  # at which many arcs are aligned at once
ROTATIONS = 200
_FEWEST_BINS = 3
DRAWS = 499  # of a book's voices, all rotated at once
DRAWS_ACROSS = 99  # of all books' characters: each takes a product of every two


Ranks = NDArray[np.float32]
Steps = NDArray[np.int64]


def bin_means(arc: Doubles, starts: Doubles, width: float) -> Doubles:
    """Return the mean of the steps whose times lie in each [start, start + width]."""
    return _means(arc, *_bins(len(arc), starts, width))


def align(first: Doubles, second: Doubles, width: float = BIN) -> tuple[Doubles, Doubles]:
    """Return both arcs' means in bins that move by one step of the shorter."""
    starts = _each_step(min(len(first), len(second)), width)
    return bin_means(first, starts, width), bin_means(second, starts, width)


def correlation(first: Doubles, second: Doubles, width: float = BIN) -> float | None:
    """Return Spearman's rho of the aligned arcs, or None if either is constant or too short."""
    pair = align(first, second, width)
    return spearman(*pair) if len(pair[0]) >= _FEWEST_BINS else None


def resample(arc: Doubles, points: int, width: float | None = None) -> Doubles:
    """Return the arc at even steps, each the mean of a bin. By default the bins do not overlap."""
    width = 1 / points if width is None else width
    return bin_means(arc, np.linspace(0, 1 - width, points), width)


def rotated_arcs(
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


def pair_test(rho: float, first: Ranks, second: Ranks) -> PermutationTest:
    """Test the size of rho against that of every rotation of one voice with each of the other."""
    null = np.abs(first @ second.T).ravel().astype(np.float64)
    # The rotations may be on a coarser grid than rho, which must not beat its own entry.
    return PermutationTest(min(abs(rho), null[0]), null)


def sample_rotations(rotations: NDArray, draws: int, random: np.random.Generator) -> NDArray:
    """Return draws x points: one voice's rotations, taken at random."""
    return np.asarray(rotations[random.integers(len(rotations), size=draws)])


def diversity_test(deviations: Doubles) -> PermutationTest:
    """Test the standard deviation of a book's correlations, which comes first, against draws'."""
    return PermutationTest(float(deviations[0]), deviations[1:].astype(np.float64))


def pairs_across(books: ArrayLike) -> NDArray[np.bool_]:
    """Return characters x characters, true once for each two of different books."""
    return np.asarray(np.less.outer(books, books))


def draws_across(characters: Sequence[Ranks], pairs: NDArray[np.bool_]) -> Iterator[Ranks]:
    """Yield the correlations of these pairs for each row of the characters' ranks."""
    for curves in zip(*characters, strict=True):
        ranks = np.array(curves)
        yield (ranks @ ranks.T)[pairs]


def extreme_tests(lowest: Doubles, highest: Doubles) -> tuple[PermutationTest, PermutationTest]:
    """Test the lowest and the highest rho of all pairs against the largest size in each draw.

    Both begin with the observed one. Any of thousands of pairs could have been the extreme, so
    its chance level is far above a single pair's.
    """
    null = np.maximum(-lowest[1:], highest[1:])
    return PermutationTest(-float(lowest[0]), null), PermutationTest(float(highest[0]), null)


def mean_across(ranks: Ranks, books: Codes, authors: Codes) -> Estimate:
    """Estimate the mean rho of characters by different authors, where each author counts once.

    Pairs that share an author are not independent, so the error is the jackknife's over authors.
    """
    _, by_book = author_means(ranks, books)
    _, curves = author_means(by_book, authors[np.unique(books, return_index=True)[1]])
    size, products = len(curves), curves @ curves.T
    others = products.sum(axis=1) - products.diagonal()
    value = float(others.sum() / (size * (size - 1))) if size > 1 else np.nan
    if size < FEWEST_AUTHORS:
        return Estimate(value, (size,))
    without = (others.sum() - 2 * others) / ((size - 1) * (size - 2))
    return mean(size * value - (size - 1) * without, np.arange(size))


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
