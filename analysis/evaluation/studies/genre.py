"""Checks of the genre study's permutation test, accuracy and facet weights, on made-up words."""

import numpy as np
from scipy.sparse import csr_array

from analysis.evaluation.studies.trials import BOOKS_EACH, Check, Outcome, Setting
from analysis.genre.features import BLOCKS, MODELS, Frequencies, GenreCorpus
from analysis.genre.validation import CrossValidation, cross_validate, genre_weights
from analysis.inference.authors import Codes, fold_by_author, shuffle_by_author
from analysis.inference.cross_validation import accuracy, can_reject, usual_folds
from analysis.inference.estimates import ALPHA

_WORDS = [f"w{number:02}" for number in range(40)]
_TELLING = 10  # words of each block that the effect moves, half up and half down
# Deviations of the logarithm of a word's rate. Authors differ more than one author's books do.
_STYLE, _BOOK = 0.5, 0.35
_USES = 300 / np.arange(1, len(_WORDS) + 1)  # of each word in a book, by Zipf's law
_DRAWS = 19


def _validate(setting: Setting, draws: int) -> tuple[GenreCorpus, CrossValidation, Codes, int]:
    random, count = setting.random, 2 * setting.size
    authors = np.repeat(np.arange(count), random.integers(1, BOOKS_EACH + 1, count))
    genres, blocks = authors % 2, {}
    for name in BLOCKS:
        logs = random.normal(0, _STYLE, (count, len(_WORDS)))[authors]
        logs[:, :_TELLING] += (
            setting.effect * _STYLE * np.outer(genres, np.resize([1, -1], _TELLING))
        )
        uses = random.poisson(_USES * np.exp(random.normal(logs, _BOOK)))
        roots = np.sqrt(uses / uses.sum(axis=1, keepdims=True), dtype=np.float32)
        blocks[name] = Frequencies(_WORDS, csr_array(roots))
    corpus = GenreCorpus(blocks, genres, authors, len(_WORDS), len(_WORDS), 1)
    folds = usual_folds(count)
    shuffles = shuffle_by_author(genres, authors, draws, random)
    found = cross_validate(corpus, fold_by_author(authors, folds, random), shuffles)
    return corpus, found, shuffles, folds


def _accuracy(setting: Setting) -> Outcome:
    corpus, found, shuffles, folds = _validate(setting, _DRAWS)
    tested = MODELS if can_reject(corpus.genres, shuffles) else ()
    return Outcome(
        [found.test(model, corpus, shuffles).p <= ALPHA for model in tested],
        [
            accuracy(corpus.genres, found.predicted(model), corpus.authors, folds).covers(0.5)
            for model in (() if setting.effect else found.margins)
        ],
    )


def _weights(setting: Setting) -> Outcome:
    corpus, found, _, folds = _validate(setting, 0)
    shown = [
        one.is_shown
        for one in genre_weights(found.contributions, corpus.genres, corpus.authors, folds)
    ]
    return Outcome(shown) if setting.effect else Outcome([any(shown)], [not any(shown)])


CHECKS = (
    Check("genre", "accuracy; ten words differ by one deviation", _accuracy, (5, 20), cost=20),
    Check("genre", "any of 8 corrected facet weights; the same effect", _weights, cost=20),
)
