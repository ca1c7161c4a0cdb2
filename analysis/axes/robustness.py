"""Correlate books' arcs with those from another setting or measure, beside what chance gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.axes.dct import Smoother
from analysis.axes.groups import Scores, rotated, rotations, shuffled
from analysis.document.arrays import Doubles
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import Estimate, mean
from analysis.inference.permutation import FEWEST_TO_FLIP, sign_flips

# One more draw lies between the least and the greatest of this many 95% of the time.
DRAWS = 39
_CONSTANT = 1e-9


@dataclass(frozen=True)
class Chance:
    """A correlation, and the mean and 95% range of its null. What is undefined is NaN."""

    observed: float = np.nan
    chance: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def of(cls, observed: float, null: Doubles) -> "Chance":
        return cls(observed, null.mean(), null.min(), null.max()) if len(null) else cls(observed)


@dataclass(frozen=True)
class Agreement:
    """On one axis."""

    median_book: Chance
    mean_arcs: Chance
    excess: Estimate | None  # of a book's correlation over its own chance level, by author


@dataclass(frozen=True)
class Comparison:
    curves: Doubles  # books x 2 x axes x time
    observed: Doubles  # books x axes of correlations
    null: Doubles  # books x axes x draws
    authors: Codes
    is_same_scores: bool

    def agreement(self, places: Sequence[int], random: np.random.Generator) -> list[Agreement]:
        """Sum up these books, for each axis. A book with a flat arc has no correlation."""
        rows, found = np.asarray(places), []
        for axis, of_means in enumerate(self._of_mean_arcs(rows, random)):
            own = rows[~np.isnan(self.observed[rows, axis] + self.null[rows, axis].sum(axis=1))]
            if not len(own):
                found.append(Agreement(Chance(), of_means, None))
                continue
            observed, null = self.observed[own, axis], self.null[own, axis]
            median = Chance.of(float(np.median(observed)), np.median(null, axis=0))
            excess = mean(observed - null.mean(axis=1), self.authors[own])
            found.append(Agreement(median, of_means, excess))
        return found

    def _of_mean_arcs(self, rows: Codes, random: np.random.Generator) -> list[Chance]:
        """The null turns authors' arcs upside down: both if of the same scores, else the second."""
        _, means = author_means(self.curves[rows], self.authors[rows])
        first, second = means.mean(axis=0)
        observed, null = correlations(first, second), np.empty((0, len(first)))
        if len(means) >= FEWEST_TO_FLIP:
            flipped = np.tensordot(sign_flips(len(means), DRAWS, random) / len(means), means, 1)
            null = correlations(flipped[:, 0] if self.is_same_scores else first, flipped[:, 1])
        return list(map(Chance.of, observed, null.T))


def compare_settings(
    books: Sequence[Scores],
    authors: Codes,
    smoother: Smoother,
    other: Smoother,
    random: np.random.Generator,
) -> Comparison:
    """Correlate two smoothings of the same scores.

    They agree even on noise, so the null is each book with its chunks shuffled.
    """
    found = []
    for book in books:
        series = np.concatenate([book[None], shuffled(book, DRAWS, random)])
        first, second = (
            one.curves(one.terms(series), smoother.points) for one in (smoother, other)
        )
        found.append((np.array([first[0], second[0]]), correlations(first, second).T))
    return _comparison(found, authors, is_same_scores=True)


def compare_measures(
    books: Sequence[Scores],
    others: Sequence[Scores],
    authors: Codes,
    smoother: Smoother,
    random: np.random.Generator,
) -> Comparison:
    """Correlate the arcs of two series of each book.

    Smooth curves often correlate though unrelated, so the null rotates the second at random.
    """
    found = []
    for book, other, shares in zip(books, others, rotations(authors, DRAWS, random), strict=True):
        first = smoother.curves(smoother.terms(book))
        second = smoother.curves(smoother.terms(rotated(other, np.append(0, shares))))
        found.append((np.array([first, second[0]]), correlations(first, second).T))
    return _comparison(found, authors, is_same_scores=False)


def correlations(first: Doubles, second: Doubles) -> Doubles:
    """Return Pearson's r along the last dimension, or NaN where either side is constant."""
    first, second = (one - one.mean(axis=-1, keepdims=True) for one in (first, second))
    one, other = (np.sqrt(np.vecdot(side, side)) for side in (first, second))
    scale = np.where(np.minimum(one, other) > _CONSTANT, one * other, np.nan)
    return np.asarray(np.vecdot(first, second) / scale)


def _comparison(
    found: Sequence[tuple[Doubles, Doubles]], authors: Codes, *, is_same_scores: bool
) -> Comparison:
    curves, r = map(np.array, zip(*found, strict=True))
    return Comparison(curves, r[..., 0], r[..., 1:], authors, is_same_scores)
