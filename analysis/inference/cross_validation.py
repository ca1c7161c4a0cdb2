"""Cross-validation by author: balanced accuracy and held-out differences, with intervals."""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.inference.authors import Codes
from analysis.inference.estimates import ALPHA, FEWEST_AUTHORS, Estimate, difference

MOST_FOLDS = 30
USUAL_FOLDS = 5


@dataclass(frozen=True)
class Accuracy:
    """A balanced accuracy. It has no interval if a class has too few authors."""

    value: float
    low: float | None = None
    high: float | None = None

    def covers(self, value: float) -> bool | None:
        return None if self.low is None or self.high is None else self.low <= value <= self.high


def usual_folds(authors: int) -> int:
    """Return a fold for each author, or five if there are many."""
    return authors if authors <= MOST_FOLDS else USUAL_FOLDS


def book_weights(is_member: NDArray[np.bool_], authors: Codes) -> NDArray[np.float64]:
    """Return weights, ... x books, that sum to 1 over the members and count each author alike."""
    rows = is_member.reshape(-1, len(authors))
    cells = np.arange(len(rows))[:, None] * (authors.max() + 1) + authors
    weights = rows / np.maximum(np.bincount(cells.ravel(), rows.ravel())[cells], 1)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return np.asarray(weights.reshape(is_member.shape))


def balanced_accuracy(true: Codes, predicted: Codes, authors: Codes) -> NDArray[np.float64]:
    """Return the mean recall of the classes, in which each of a class's authors counts alike.

    Any blind guess scores 1 / classes. The books are the last dimension.
    """
    return np.asarray((_weights(true, authors) * (true == predicted)).sum(axis=-1))


def accuracy(true: Codes, predicted: Codes, authors: Codes, folds: int) -> Accuracy:
    """Return the balanced accuracy with Wilson's 95% interval, for an effective sample size.

    n = 1 / (the sum of the squares of the authors' weights), which holds even if an author's books
    are all right or all wrong together. It is then divided by the factor for folds.
    """
    value = float(balanced_accuracy(true, predicted, authors))
    if min(len(set(authors[true == one])) for one in set(true)) < FEWEST_AUTHORS:
        return Accuracy(value)
    size = 1 / (np.bincount(authors, _weights(true, authors)) ** 2).sum() / _inflation(folds)
    pull = scipy.special.ndtri(1 - ALPHA / 2) ** 2 / size
    reach = np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = np.clip((value + pull / 2 + np.array([-reach, reach])) / (1 + pull), 0, 1)
    return Accuracy(value, float(low), float(high))


def separation(
    first: ArrayLike,
    first_authors: ArrayLike,
    second: ArrayLike,
    second_authors: ArrayLike,
    folds: int,
) -> Estimate:
    """Estimate the `difference` of held-out scores that were fitted to be higher for the first.

    The variance is multiplied by the factor for folds. Noise gives small but steady negative
    differences, since holding an author out tilts the model against them. So a negative one has an
    error of at least its own size, and is never a finding.
    """
    found = difference(first, first_authors, second, second_authors)
    if found.error is None:
        return found
    return replace(found, error=max(found.error * _inflation(folds) ** 0.5, -found.value))


def can_reject(classes: Codes, shuffles: Codes) -> bool:
    """Return whether at most 5% of the shuffles part the books just as the true classes do."""
    firsts, places = np.unique(classes, return_index=True, return_inverse=True)[1:]
    renamed = shuffles[:, firsts]
    is_same = (renamed[:, places] == shuffles).all(axis=1)
    is_same &= np.diff(np.sort(renamed, axis=1), axis=1).all(axis=1)
    return bool(len(shuffles) and is_same.mean() <= ALPHA)


def _weights(classes: Codes, authors: Codes) -> NDArray[np.float64]:
    weights = sum(book_weights(classes == one, authors) for one in np.unique(classes))
    return np.asarray(weights / np.sum(weights, axis=-1, keepdims=True))


def _inflation(folds: int) -> float:
    """Nadeau and Bengio's (2003) factor of the variance: each book helps to score the others."""
    return 1 + folds / (folds - 1)
