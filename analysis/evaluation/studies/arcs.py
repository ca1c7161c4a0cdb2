"""Checks of the studies of mean arcs, of dialogue and of robustness."""

from dataclasses import replace
from functools import partial

import numpy as np

from analysis.axes import dialogue, robustness
from analysis.axes.arcs import ChunkScores, Smoother
from analysis.axes.mean_arcs import ArcTest, mean_arc, shuffled, sign_flip_test
from analysis.document.arrays import Doubles
from analysis.evaluation.studies.trials import Check, Corpus, Outcome, Setting, autoregressive
from analysis.inference.estimates import ALPHA, benjamini_hochberg, fdr_adjusted

# The default smoothing, at fewer points and draws for speed.
_SMOOTHER = Smoother(points=50)
_DRAWS = 399
_WOMENS_SHARE = 0.25  # of the turns, so that the voices differ in length
_TURNS = (60, 600)
_TURN_TO_TURN = 0.3  # the correlation of neighbouring turns' scores


def _terms(corpus: Corpus, smoother: Smoother = _SMOOTHER) -> Doubles:
    return np.array([smoother.terms(book) for book in corpus.scores])


def _band(setting: Setting) -> Outcome:
    corpus = setting.source.corpus(setting.size, setting.random)
    band = mean_arc(_terms(corpus), corpus.authors, _SMOOTHER, _DRAWS, setting.random)
    return Outcome(covered=[axis.all() for axis in (band.low <= 0) & (band.high >= 0)])


def _with_rise(setting: Setting, authors: int, smoother: Smoother) -> tuple[Corpus, Doubles]:
    """The effect is a rise of one standard deviation of authors' mean scores, over each book."""
    corpus = setting.source.corpus(authors, setting.random)
    scores: list[ChunkScores] = [
        book + np.linspace(0, setting.effect, book.shape[1]) for book in corpus.scores
    ]
    return corpus, _terms(replace(corpus, scores=scores), smoother)


def _shared_arc(setting: Setting, smoother: Smoother = _SMOOTHER) -> Outcome:
    corpus, terms = _with_rise(setting, setting.size, smoother)
    test = sign_flip_test(terms, corpus.authors, smoother, _DRAWS, setting.random)
    inside = [
        axis.all() for axis in (test.band.low <= test.curves) & (test.curves <= test.band.high)
    ]
    return Outcome(test.p_values <= ALPHA, () if setting.effect else inside)


def _any_shared_arc(setting: Setting) -> Outcome:
    corpus, terms = _with_rise(setting, 2 * setting.size, _SMOOTHER)
    is_first = corpus.authors < setting.size
    tests: list[ArcTest] = [
        sign_flip_test(terms[rows], corpus.authors[rows], _SMOOTHER, _DRAWS, setting.random)
        for rows in (is_first | ~is_first, is_first, ~is_first)
    ]
    q_values = benjamini_hochberg([p for test in tests for p in test.p_values])
    return Outcome([any(q is not None and q <= ALPHA for q in q_values)])


def _contrasts(setting: Setting, of: str = "") -> list[dialogue.GenderContrast]:
    """Each author has a gap of their own between the voices, as wide as the spread of authors."""
    corpus = setting.source.corpus(2 * setting.size, setting.random)
    by_women, levels = corpus.authors < setting.size, corpus.levels
    # Another axis serves as the gap, so that it too has authors' styles.
    gaps = np.roll(levels, 1, axis=1)
    if of == dialogue.AUTHORS:
        levels = levels + setting.effect * by_women[:, None]
    else:
        gaps = gaps + setting.effect * (by_women[:, None] if of == dialogue.INTERACTION else 1)
    women, men = levels + gaps / 2, levels - gaps / 2
    return dialogue.gender_contrasts(women, men, corpus.authors, by_women, ~by_women)


def _contrast(setting: Setting, of: str) -> Outcome:
    estimates = next(one for one in _contrasts(setting, of) if one.of == of).estimates
    covered = [one.covers(setting.effect) for one in estimates]
    return Outcome([one.is_shown for one in estimates], covered)


def _any_contrast(setting: Setting) -> Outcome:
    estimates = fdr_adjusted([one for each in _contrasts(setting) for one in each.estimates])
    return Outcome([any(one.is_shown for one in estimates)])


def _deviation(setting: Setting) -> Outcome:
    """With no effect the books are alike. The effect spreads their means by half a turn's."""
    random = setting.random
    voices = [
        autoregressive((7, turns), _TURN_TO_TURN, random)
        + random.normal(0, setting.effect / 2, (7, 1))
        for turns in random.integers(*_TURNS, setting.size)
    ]
    tests = dialogue.mean_absolute_deviations(voices, np.arange(setting.size), _SMOOTHER, random)
    return Outcome([test.observed > test.chance_high for test in tests])


def _matched_deviations(setting: Setting) -> Outcome:
    """The effect widens the women's scores by a third."""
    corpus, random = setting.source.corpus(setting.size, setting.random), setting.random
    voices = [(book, random.random(book.shape[1]) < _WOMENS_SHARE) for book in corpus.scores]
    women = [book[:, hers] * (1 + setting.effect / 3) for book, hers in voices]
    men = [book[:, ~hers] for book, hers in voices]
    _, estimates = dialogue.matched_deviations(women, men, corpus.authors, _SMOOTHER, random)
    covered = () if setting.effect else [one.covers(0) for one in estimates]
    return Outcome([one.is_shown for one in estimates], covered)


def _outcome(comparison: robustness.ArcComparison, setting: Setting) -> Outcome:
    found = comparison.agreement(range(len(comparison.authors)), setting.random)
    correlations = [r for one in found for r in (one.median_book, one.mean_arcs)]
    inside = [one.low <= one.observed <= one.high for one in correlations if not np.isnan(one.low)]
    shown = [one.excess.is_shown for one in found if one.excess]
    return Outcome(shown, () if setting.effect else inside)


def _smoothings(setting: Setting) -> Outcome:
    """The null is books whose chunks are in no order."""
    corpus, random = setting.source.corpus(setting.size, setting.random), setting.random
    noise = [shuffled(book, 1, random)[0] for book in corpus.scores]
    other = replace(_SMOOTHER, smoothing=0.1)
    found = robustness.compare_settings(noise, corpus.authors, _SMOOTHER, other, random)
    return _outcome(found, setting)


def _measures(setting: Setting) -> Outcome:
    """The other measure is another axis, read backwards; the effect adds half of the first."""
    corpus = setting.source.corpus(setting.size, setting.random)
    others: list[ChunkScores] = [
        np.roll(book, 1, axis=0)[:, ::-1] + setting.effect * book / 2 for book in corpus.scores
    ]
    found = robustness.compare_measures(
        corpus.scores, others, corpus.authors, _SMOOTHER, setting.random
    )
    return _outcome(found, setting)


_arcs = partial(Check, "arcs", unit="authors", cost=3)
_dialogue = partial(Check, "dialogue", cost=3)
_robustness = partial(Check, "robustness", unit="authors", cost=10)
_z_scored_arc = partial(_shared_arc, smoother=replace(_SMOOTHER, z_score=True))

CHECKS = (
    _arcs("a mean arc's simultaneous band", _band, power=None),
    _arcs("a shared arc, and its null's band (a rise of one deviation)", _shared_arc, (6, 20)),
    _arcs("a shared z-scored arc, and its null's band", _z_scored_arc, (10,), power=None),
    Check("arcs", "any of 21 corrected shared arcs", _any_shared_arc, (10,), power=None, cost=3),
    _dialogue("speakers' gender", partial(_contrast, of=dialogue.SPEAKERS)),
    _dialogue("authors' gender", partial(_contrast, of=dialogue.AUTHORS)),
    _dialogue("the interaction", partial(_contrast, of=dialogue.INTERACTION)),
    _dialogue("any of 49 corrected differences", _any_contrast, power=None, cost=2),
    _dialogue(
        "a mean absolute deviation beyond chance (books' means spread by half a turn's)",
        _deviation,
        unit="books",
        cost=10,
    ),
    _dialogue(
        "deviations at matched lengths (one voice a third wider)",
        _matched_deviations,
        (6, 20),
        "authors",
        cost=4,
    ),
    _robustness(
        "agreement between smoothings, and its chance range", _smoothings, (8,), power=None
    ),
    _robustness(
        "agreement with another measure, and its chance range (r = 0.45)", _measures, (3, 10)
    ),
)
