"""Cross-validate the classifiers by author, and estimate the weight of each facet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.genre.features import ALL_FACETS, BASELINE, FACETS, MODELS, GenreCorpus, Matrix
from analysis.genre.svm import SVMTrainer, against_rivals, pairs
from analysis.inference.authors import Codes
from analysis.inference.cross_validation import balanced_accuracy, separation
from analysis.inference.estimates import Estimate, fdr_adjusted
from analysis.inference.permutation_tests import PermutationTest


@dataclass(frozen=True)
class CrossValidation:
    margins: dict[str, Matrix]  # books x genres, by each model and by each facet alone
    shuffled: dict[str, Codes]  # shuffles x books: what each model says after learning a shuffle
    contributions: Matrix  # facets x books x pairs: each facet's part in the decision value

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
    """Classify each fold's books by each facet and model, and by the models after each shuffle.

    No vector depends on the genres, so one kernel for each fold serves every shuffle.
    """
    books, genres, count = len(folds), corpus.genre_count, int(folds.max()) + 1
    margins: dict[str, Matrix] = {name: np.zeros((books, genres)) for name in (*MODELS, *FACETS)}
    shuffled = {name: np.zeros_like(shuffles) for name in MODELS}
    contributions = np.zeros((len(FACETS), books, len(pairs(genres)[0])))
    for fold in range(count):
        training, tested = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        labels, by_facet = corpus.genres[training], []
        whole = np.zeros((books, len(training)), dtype=np.float32)
        for facet in FACETS:
            kernel = _kernel(corpus, facet, training)
            whole += kernel
            by_facet.append(kernel[tested])
            kernel *= len(FACETS)
            svm = _trainer(corpus, kernel, training).fit(labels)
            margins[facet][tested] = svm.margins(kernel[tested])
        kernels = {ALL_FACETS: whole, BASELINE: _kernel(corpus, BASELINE, training)}
        for step, (name, kernel) in enumerate(kernels.items()):
            trainer, held_out = _trainer(corpus, kernel, training), kernel[tested].astype(float)
            svm = trainer.fit(labels)
            margins[name][tested] = svm.margins(held_out)
            if name == ALL_FACETS:
                contributions[:, tested] = [one @ svm.duals for one in by_facet]
            for row, shuffle in enumerate(shuffles):
                found = trainer.fit(shuffle[training]).margins(held_out)
                shuffled[name][row, tested] = found.argmax(axis=1)
                progress((fold + (step + row / len(shuffles)) / len(MODELS)) / count)
        progress((fold + 1) / count)
    return CrossValidation(margins, shuffled, contributions)


def held_out_margins(corpus: GenreCorpus, folds: Codes, kernels: Sequence[Matrix]) -> Matrix:
    """Return books x genres, by the same SVM on other vectors: each fold's books x books."""
    margins = np.zeros((len(folds), corpus.genre_count))
    for number, kernel in enumerate(kernels):
        tested, training = folds == number, np.flatnonzero(folds != number)
        svm = _trainer(corpus, kernel[:, training], training).fit(corpus.genres[training])
        margins[tested] = svm.margins(kernel[tested][:, training])
    return margins


def for_genres(by_pair: Matrix, genres: int) -> Matrix:
    """Turn ... x pairs into ... x genres, by the mean over a genre's rivals."""
    return against_rivals(by_pair, genres).sum(axis=-1) / (genres - 1)


def genre_weights(
    contributions: Matrix, genres: Codes, authors: Codes, folds: int
) -> list[Estimate]:
    """Return, for each genre and facet, the contribution for its books less that for the others.

    `contributions` is facets x books x pairs. The estimates are corrected for their number.
    """
    count = int(genres.max()) + 1
    # Of two genres, each one's weights are the other's, and count once.
    tested = count if count > 2 else 1
    estimates = [
        separation(facet[own], authors[own], facet[~own], authors[~own], folds)
        for genre, by_facet in enumerate(
            for_genres(contributions, count).transpose(2, 0, 1)[:tested]
        )
        for own in [genres == genre]
        for facet in by_facet
    ]
    return fdr_adjusted(estimates) * (count // tested)


def pair_weights(
    contributions: Matrix, genres: Codes, authors: Codes, folds: int
) -> list[Estimate]:
    """Return the same for each pair: for its first genre's books less its second's."""
    sides = [(genres == a, genres == b) for a, b in zip(*pairs(genres.max() + 1), strict=True)]
    estimates = [
        separation(facet[first], authors[first], facet[second], authors[second], folds)
        for pair, (first, second) in enumerate(sides)
        for facet in contributions[:, :, pair]
    ]
    return fdr_adjusted(estimates)


def _kernel(corpus: GenreCorpus, block: str, training: Codes) -> Matrix:
    """The dot products of all books with the training books, by those books' words and means."""
    vectors = corpus.block(block, training, len(corpus.genres)).vectors
    return vectors @ vectors[training].T


def _trainer(corpus: GenreCorpus, kernel: Matrix, training: Codes) -> SVMTrainer:
    return SVMTrainer(kernel[training], corpus.authors[training], corpus.genre_count, corpus.cost)
