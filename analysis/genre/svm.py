"""A linear SVM for each pair of genres, fitted to the books' dot products."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from analysis.genre.features import ALL_FACETS, FACETS, GenreCorpus, Matrix
from analysis.inference.authors import Codes


@dataclass(frozen=True)
class PairwiseSVM:
    """One-against-one SVMs, in the order of `pairs`. Positive speaks for a pair's first genre."""

    duals: Matrix  # training books x pairs; a pair's weights are the books' vectors times these
    intercepts: Matrix  # for each pair; infinite where a genre had no training book
    genres: int

    def margins(self, kernel: Matrix) -> Matrix:
        """Return books x genres: the decision value against the strongest rival."""
        return against_rivals(kernel @ self.duals + self.intercepts, self.genres, np.inf).min(-1)


class SVMTrainer:
    """Fits the same books to any genres, as a permutation test must."""

    def __init__(self, kernel: Matrix, authors: Codes, genres: int, cost: float) -> None:
        self._kernel = np.ascontiguousarray(kernel, dtype=np.float64)
        self._of_others = np.where(authors[:, None] == authors, 0, kernel)
        self._genres, self._cost = genres, cost

    def fit(self, labels: Codes) -> PairwiseSVM:
        """Put each boundary midway between the two genres' means, scored by other authors' books.

        With more words than books, an SVM's own intercept sends an unseen book to the larger
        genre. Folding by author makes the held-out genre the smaller, so it would do worse than
        chance on noise, and lose a weak signal.
        """
        first, second = pairs(self._genres)
        is_of = labels == np.arange(self._genres)[:, None]
        sizes = is_of.sum(axis=1)
        duals = self._duals(labels, sizes)
        means = (is_of / np.maximum(sizes, 1)[:, None]).astype(self._of_others.dtype)
        scores = means @ self._of_others @ duals
        each = np.arange(len(first))
        intercepts = -(scores[first, each] + scores[second, each]) / 2
        intercepts[sizes[first] == 0], intercepts[sizes[second] == 0] = -np.inf, np.inf
        return PairwiseSVM(duals, intercepts, self._genres)

    def _duals(self, labels: Codes, sizes: Codes) -> Matrix:
        present = np.flatnonzero(sizes)
        towards = np.zeros((len(labels), self._genres))
        if len(present) > 1:
            classes = np.searchsorted(present, labels)
            balanced = dict(enumerate(len(labels) / len(present) / sizes[present]))
            svc = SVC(kernel="precomputed", C=self._cost, class_weight=balanced)
            # A permutation test fits thousands of times, and the checks are most of a small fit.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                support = svc.fit(self._kernel, classes).support_
            # SVC lists a support vector's coefficients by rival, skipping its own class.
            rows = np.arange(len(present) - 1)[:, None]
            towards[support, present[rows + (rows >= classes[support])]] = np.abs(svc.dual_coef_)
        first, second = pairs(self._genres)
        own = labels[:, None]
        return (own == first) * towards[:, second] - (own == second) * towards[:, first]


@dataclass(frozen=True)
class WordWeights:
    columns: Codes  # of the block's words
    by_pair: Matrix  # those x pairs


@dataclass(frozen=True)
class FinalModel:
    weights: dict[str, WordWeights]  # of each block
    margins: Matrix  # the books without a genre x genres


@cache
def pairs(genres: int) -> tuple[Codes, ...]:
    """Return the first genre of each pair, and the second."""
    return np.triu_indices(genres, 1)


def against_rivals(values: Matrix, genres: int, own: float = 0) -> Matrix:
    """Turn ... x pairs into ... x genres x rivals, where positive speaks for the genre."""
    first, second = pairs(genres)
    square = np.full((*values.shape[:-1], genres, genres), own, dtype=values.dtype)
    square[..., first, second], square[..., second, first] = values, -values
    return square


def fit_final(corpus: GenreCorpus, model: str) -> FinalModel:
    """Fit a model to every book that has a genre. Return its weights, and the others' margins."""
    names = FACETS if model == ALL_FACETS else (model,)
    known = len(corpus.genres)
    blocks = {name: corpus.block(name, np.arange(known)) for name in names}
    kernel = np.zeros((len(blocks[names[0]].vectors), known), dtype=np.float32)
    for block in blocks.values():
        kernel += block.vectors @ block.vectors[:known].T
    trainer = SVMTrainer(kernel[:known], corpus.authors, corpus.genre_count, corpus.cost)
    svm = trainer.fit(corpus.genres)
    weights = {
        name: WordWeights(block.columns, block.vectors[:known].T @ svm.duals)
        for name, block in blocks.items()
    }
    return FinalModel(weights, svm.margins(kernel[known:]))
