"""Average, fold and shuffle books by author, since one writer's books are not independent."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.intp]

_STRATUM = 4  # authors, at least, who exchange classes with each other


def author_codes(authors: Sequence[Iterable[Hashable]]) -> Codes:
    """Number the books' authors from 0. Books that share an author, even indirectly, share one."""
    joined = scipy.cluster.hierarchy.DisjointSet(range(len(authors)))
    first_book: dict[Hashable, int] = {}
    for book, own in enumerate(authors):
        for author in own:
            joined.merge(first_book.setdefault(author, book), book)
    return np.unique([joined[book] for book in range(len(authors))], return_inverse=True)[1]


def author_means(values: ArrayLike, authors: ArrayLike) -> tuple[Codes, NDArray[np.float64]]:
    """Return the authors in order, and the mean of each one's rows of `values`."""
    values = np.asarray(values, dtype=np.float64)
    codes, rows, counts = np.unique(authors, return_inverse=True, return_counts=True)
    sums = np.zeros((len(codes), *values.shape[1:]))
    np.add.at(sums, rows, values)
    return codes, sums / counts.reshape(-1, *[1] * (values.ndim - 1))


def fold_by_author(authors: Codes, count: int, random: np.random.Generator) -> Codes:
    """Return each book's fold by `GroupKFold`, with at most one fold for each author.

    The folds are not stratified: if they were balanced for the true classes, they would favour
    those over the shuffled ones.
    """
    # Importing scikit-learn takes a second, which most users of this module should not pay.
    from sklearn.model_selection import GroupKFold

    # The splitter orders equally prolific authors by their names, so those are drawn at random.
    groups = random.random(authors.max() + 1)[authors]
    splitter, folds = GroupKFold(min(count, len(set(authors)))), np.zeros_like(authors)
    for fold, (_, held_out) in enumerate(splitter.split(authors, groups=groups)):
        folds[held_out] = fold
    return folds


def shuffle_by_author(
    classes: Codes, authors: Codes, count: int, random: np.random.Generator
) -> Codes:
    """Return `count` x books permuted class labels, the null of a permutation test.

    Each author takes the classes of one with about as many books, in random order, and repeated or
    cut to fit. So a writer of one class still has one, and the classes keep about their sizes.
    Shuffling book by book would break up that likeness, and make too narrow a null.
    """
    books = np.bincount(authors)
    firsts = np.cumsum(books) - books
    by_author = np.argsort(authors, kind="stable")
    ranks = np.empty_like(by_author)
    ranks[by_author] = np.arange(len(authors)) - firsts[authors[by_author]]
    strata = _strata(books)
    shuffled = np.empty((count, len(classes)), dtype=np.intp)
    for row in shuffled:
        donors = np.empty_like(books)
        for stratum in strata:
            donors[stratum] = random.permutation(stratum)
        dealt, donor = classes[np.lexsort((random.random(len(classes)), authors))], donors[authors]
        row[:] = dealt[firsts[donor] + ranks % books[donor]]
    return shuffled


def _strata(books: Codes) -> list[list[int]]:
    """Authors with equal numbers of books are never parted."""
    strata: list[list[int]] = [[]]
    for size in np.unique(books):
        if len(strata[-1]) >= _STRATUM and (books >= size).sum() >= _STRATUM:
            strata.append([])
        strata[-1] += np.flatnonzero(books == size).tolist()
    return strata
