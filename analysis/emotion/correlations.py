"""How alike the arcs of voices are, beside how alike they would be by chance.

An arc is smooth, and a short one has only one or two turns, so unrelated voices often correlate at
±0.8. Chance is therefore the correlation of the same voices when each begins at another of its
tokens (`alignment.rotated`), which keeps their lengths and their autocorrelation.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.document.arrays import Doubles
from analysis.emotion.alignment import Ranks
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import FEWEST_AUTHORS, Estimate, mean
from analysis.inference.permutation import PermutationTest

DRAWS = 499  # of a book's voices, all rotated at once
DRAWS_ACROSS = 99  # of all books' characters: each takes a product of every two


def pair_test(rho: float, first: Ranks, second: Ranks) -> PermutationTest:
    """Test the size of rho against that of every rotation of one voice with each of the other."""
    null = np.abs(first @ second.T).ravel().astype(np.float64)
    # The rotations may be on a coarser grid than rho, which must not beat its own entry.
    return PermutationTest(min(abs(rho), null[0]), null)


def drawn(rotations: NDArray, draws: int, random: np.random.Generator) -> NDArray:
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
