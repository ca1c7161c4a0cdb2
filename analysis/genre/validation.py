"""Classify each book with models that have seen nothing by its author."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.genre.features import ALL_FACETS, BASELINE, FACETS, MODELS, GenreCorpus, Matrix
from analysis.genre.svm import PairwiseSVM, SVMTrainer, against_rivals, pairs
from analysis.inference.authors import Codes
from analysis.inference.cross_validation import balanced_accuracy, separation
from analysis.inference.estimates import Estimate, fdr_adjusted
from analysis.inference.permutation_tests import PermutationTest


def for_genres(by_pair: Matrix, genres: int) -> Matrix:
    """... x pairs becomes ... x genres: the mean over a genre's rivals."""
    return against_rivals(by_pair, genres).sum(axis=-1) / (genres - 1)


def genre_weights(pulls: Matrix, genres: Codes, authors: Codes, folds: int) -> list[Estimate]:
    """Return, for each genre and then each facet, its books' pull less that of all the others.

    `pulls` is facets x books x pairs. The estimates are corrected for their number.
    """
    count = int(genres.max()) + 1
    # Of two genres, each one's weights are the other's, and count once.
    tested = count if count > 2 else 1
    estimates = [
        separation(facet[own], authors[own], facet[~own], authors[~own], folds)
        for genre, by_facet in enumerate(for_genres(pulls, count).transpose(2, 0, 1)[:tested])
        for own in [genres == genre]
        for facet in by_facet
    ]
    return fdr_adjusted(estimates) * (count // tested)


def pair_weights(pulls: Matrix, genres: Codes, authors: Codes, folds: int) -> list[Estimate]:
    """Return the same for each pair: the pull of its first genre's books less its second's."""
    sides = [(genres == a, genres == b) for a, b in zip(*pairs(genres.max() + 1), strict=True)]
    estimates = [
        separation(facet[first], authors[first], facet[second], authors[second], folds)
        for pair, (first, second) in enumerate(sides)
        for facet in pulls[:, :, pair]
    ]
    return fdr_adjusted(estimates)


@dataclass(frozen=True)
class CrossValidation:
    margins: dict[str, Matrix]  # books x genres, by each model and by each facet alone
    shuffled: dict[str, Codes]  # shuffles x books: what each model says after learning a shuffle
    pulls: Matrix  # facets x books x pairs: each facet's part in the decision value

    def predicted(self, model: str) -> Codes:
        return self.margins[model].argmax(axis=1)

    def test(self, model: str, corpus: GenreCorpus, shuffles: Codes) -> PermutationTest:
        """Return a model's balanced accuracy, against its own after each shuffle."""
        observed = balanced_accuracy(corpus.genres, self.predicted(model), corpus.authors)
        null = balanced_accuracy(shuffles, self.shuffled[model], corpus.authors)
        return PermutationTest(float(observed), null)


def cross_validate(
    corpus: GenreCorpus,
    folds: Codes,
    shuffles: Codes,
    progress: Callable[[float], None] = lambda share: None,
) -> CrossValidation:
    """No vector depends on the genres, so one kernel for each fold serves every shuffle."""
    books, genres, count = len(folds), corpus.genre_count, int(folds.max()) + 1
    found = CrossValidation(
        {name: np.zeros((books, genres)) for name in (*MODELS, *FACETS)},
        {name: np.zeros_like(shuffles) for name in MODELS},
        np.zeros((len(FACETS), books, len(pairs(genres)[0]))),
    )
    for number in range(count):
        fold = _Fold(corpus, folds == number, found)
        for step, (name, kernel) in enumerate(fold.test_all().items()):
            trainer, held_out = fold.trainer(kernel), kernel[fold.tested].astype(float)
            for row, labels in enumerate(shuffles):
                margins = trainer.fit(labels[fold.training]).margins(held_out)
                found.shuffled[name][row, fold.tested] = margins.argmax(axis=1)
                progress((number + (step + row / len(shuffles)) / len(MODELS)) / count)
        progress((number + 1) / count)
    return found


def held_out_margins(corpus: GenreCorpus, folds: Codes, kernels: Sequence[Matrix]) -> Matrix:
    """Return books x genres, by the same SVM on other vectors: each fold's books x books."""
    margins = np.zeros((len(folds), corpus.genre_count))
    for number, kernel in enumerate(kernels):
        tested, known = folds == number, folds != number
        among = kernel[known][:, known]
        trainer = SVMTrainer(among, corpus.authors[known], corpus.genre_count, corpus.cost)
        margins[tested] = trainer.fit(corpus.genres[known]).margins(kernel[tested][:, known])
    return margins


class _Fold:
    def __init__(self, corpus: GenreCorpus, is_tested: np.ndarray, found: CrossValidation) -> None:
        self.corpus, self.found = corpus, found
        self.training, self.tested = np.flatnonzero(~is_tested), np.flatnonzero(is_tested)

    def test_all(self) -> dict[str, Matrix]:
        """Gives the two models' kernels, each of books x training books."""
        whole = np.zeros((len(self.corpus.genres), len(self.training)), dtype=np.float32)
        held_out = []
        for facet in FACETS:
            kernel = self._kernel(facet)
            self._test(facet, kernel * len(FACETS))
            held_out.append(kernel[self.tested])
            whole += kernel
        duals = self._test(ALL_FACETS, whole).duals
        self.found.pulls[:, self.tested] = [kernel @ duals for kernel in held_out]
        self._test(BASELINE, baseline := self._kernel(BASELINE))
        return {ALL_FACETS: whole, BASELINE: baseline}

    def trainer(self, kernel: Matrix) -> SVMTrainer:
        authors = self.corpus.authors[self.training]
        return SVMTrainer(kernel[self.training], authors, self.corpus.genre_count, self.corpus.cost)

    def _kernel(self, name: str) -> Matrix:
        vectors = self.corpus.block(name, self.training, len(self.corpus.genres)).vectors
        return vectors @ vectors[self.training].T

    def _test(self, name: str, kernel: Matrix) -> PairwiseSVM:
        machine = self.trainer(kernel).fit(self.corpus.genres[self.training])
        self.found.margins[name][self.tested] = machine.margins(kernel[self.tested])
        return machine
