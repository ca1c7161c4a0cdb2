"""Cosine similarity of trajectories to groups of exemplars or to one book, with its tests.

`terms` is books x axes x terms. A book's trajectory is its arcs laid end to end.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analysis.document.arrays import Doubles
from analysis.inference.authors import Codes, shuffle_by_author
from analysis.inference.cross_validation import book_weights, can_reject
from analysis.inference.permutation_tests import PermutationTest

NOWHERE = -1  # the nearest group of a book that cannot be compared with every group
_TINY = 1e-12

Members = NDArray[np.bool_]  # groups x books


@dataclass(frozen=True)
class Likeness:
    """Cosines with groups, and tests that permute authors' groups. Lists are by group."""

    cosines: list[list[PermutationTest]]  # for each book; NaN if its author is the only exemplar
    nearest: Codes
    own_cosine: list[PermutationTest]  # the mean over the authors of its exemplars
    own_share: list[PermutationTest]  # of its exemplars that are nearest to it, by author
    share: list[PermutationTest]  # of all books that are nearest to it, by author
    accuracy: PermutationTest  # the mean of `own_share`
    chance_counts: Doubles  # of all books that are nearest to it
    is_testable: bool


@dataclass(frozen=True)
class Similarity:
    """The cosines of other books with one book, against phase-randomised surrogates of it."""

    cosines: list[PermutationTest]  # of each other book
    best: PermutationTest  # the highest of them


class Exemplars:
    """Computes cosines with any grouping of the same books, quickly enough for permutations."""

    def __init__(self, terms: Doubles, authors: Codes) -> None:
        self._flat, self._authors = terms.reshape(len(terms), -1), authors
        self._lengths = np.linalg.norm(self._flat, axis=1)
        self._same = csr_array(authors[:, None] == authors, dtype=np.float64)
        self._products = csr_array(self._same.multiply(self._flat @ self._flat.T))

    def cosines(self, members: Members) -> Doubles:
        """Groups x books: the cosine with the mean of the group's other authors' mean trajectories.

        With m the mean of all its authors and o the part of it that the book's own author gives,
        that is (x·m - x·o) / (|x| sqrt(|m|² - 2 m·o + |o|²)). It is NaN if no other author is left.
        """
        weights = book_weights(members, self._authors)
        means = weights @ self._flat
        whole, own = means @ self._flat.T, (self._products @ weights.T).T
        squares = (self._same @ (weights * (own - 2 * whole)).T).T + (means**2).sum(axis=1)[:, None]
        cosines = (whole - own) / np.maximum(self._lengths * np.sqrt(np.abs(squares)), _TINY)
        others = members.sum(axis=1, keepdims=True) - (self._same @ members.T).T
        return np.where(others > 0, cosines, np.nan)


def likeness(
    terms: Doubles,
    members: Members,
    authors: Codes,
    draws: int,
    random: np.random.Generator,
    progress: Callable[[float], None] = lambda share: None,
) -> Likeness:
    """Compare every book with every group, and again after the exemplars' authors exchange groups.

    That keeps the groups' sizes and any arc that all books share. Both matter: the mean of a larger
    group is less noisy, so more books are nearest to it.
    """
    exemplars, grouped = Exemplars(terms, authors), members.any(axis=0)
    patterns, classes = np.unique(members[:, grouped], axis=1, return_inverse=True)
    classes, codes = classes.ravel(), np.unique(authors[grouped], return_inverse=True)[1]
    shuffles = shuffle_by_author(classes, codes, draws, random)
    everyone = book_weights(np.ones(len(authors), dtype=bool), authors)
    cosines = np.empty((draws + 1, *members.shape), dtype=np.float32)
    own_cosine, own_share, share, counts = np.empty((4, draws + 1, len(members)))
    for draw, permuted in enumerate((classes, *shuffles)):
        progress(draw / (draws + 1))
        shuffled = np.zeros_like(members)
        shuffled[:, grouped] = patterns[:, permuted]
        cosines[draw] = exemplars.cosines(shuffled)
        is_nearest = _nearest(cosines[draw]) == np.arange(len(members))[:, None]
        own_cosine[draw] = _mean(cosines[draw], shuffled & ~np.isnan(cosines[draw]), authors)
        own_share[draw] = _mean(is_nearest, shuffled & is_nearest.any(axis=0), authors)
        share[draw], counts[draw] = is_nearest @ everyone, is_nearest.sum(axis=1)
    return Likeness(
        [_tests(cosines[:, group]) for group in range(len(members))],
        _nearest(cosines[0]),
        _tests(own_cosine),
        _tests(own_share),
        _tests(share),
        _tests(own_share.mean(axis=1, keepdims=True))[0],
        counts[1:].mean(axis=0),
        can_reject(classes, shuffles),
    )


def similarity(
    book: Doubles, others: Doubles, draws: int, random: np.random.Generator
) -> Similarity:
    """Return each other book's cosine with this one, and with surrogates of this one.

    A surrogate gives each cosine term but the level a random sign, the same on all axes. It keeps
    the book's levels, autocorrelation and correlations of axes. The others stay as they are, so
    the chance level of the best allows for their number and for their likeness to each other.
    """
    lengths = np.linalg.norm(book) * np.linalg.norm(others, axis=(1, 2))
    by_term = (others * book).sum(axis=1) / np.maximum(lengths, _TINY)[:, None]
    signs = random.choice([-1.0, 1.0], (draws + 1, book.shape[1]))
    signs[0] = signs[:, 0] = 1
    cosines = signs @ by_term.T
    return Similarity(_tests(cosines), _tests(cosines.max(axis=1, keepdims=True))[0])


def _nearest(cosines: NDArray[np.floating]) -> Codes:
    return np.where(np.isnan(cosines).any(axis=0), NOWHERE, cosines.argmax(axis=0))


def _mean(values: NDArray[np.floating | np.bool_], members: Members, authors: Codes) -> Doubles:
    means = (book_weights(members, authors) * np.where(members, values, 0)).sum(axis=1)
    return np.where(members.any(axis=1), means, np.nan)


def _tests(scores: NDArray[np.floating]) -> list[PermutationTest]:
    """One for each column. The first row is observed, and a draw that has no score is dropped."""
    return [
        PermutationTest(float(own[0]), own[1:][~np.isnan(own[1:])].astype(np.float64))
        for own in scores.T
    ]
