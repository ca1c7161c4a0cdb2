"""Checks of the studies of shape space, likeness, like books and concept."""

from functools import lru_cache, partial

import numpy as np

from analysis.axes.arcs import Smoother
from analysis.axes.likeness import Likeness, likeness, similarity
from analysis.axes.space import component_tests, discriminant, effect_size
from analysis.document.arrays import Doubles
from analysis.evaluation.studies.trials import Check, Outcome, Setting
from analysis.inference.authors import Codes, fold_by_author, shuffle_by_author
from analysis.inference.cross_validation import can_reject, usual_folds
from analysis.inference.estimates import ALPHA, fdr_adjusted
from analysis.inference.permutation_tests import PermutationTest
from analysis.structure import concept

_RAW, _Z_SCORED = Smoother(), Smoother(z_score=True)
_DRAWS = 39  # a permutation test holds its level with any number, and has more power with more
_COMPONENTS = 5
_RISE = _RAW.terms(np.linspace(-0.5, 0.5, _RAW.points))
_LEVEL = _RAW.terms(np.ones(_RAW.points))
_ENDING = _RAW.terms(1.0 * (_RAW.times > 0.8))


def _books(setting: Setting, authors: int) -> tuple[Doubles, Codes]:
    """Raw terms, and authors."""
    corpus, operator = setting.source.corpus(authors, setting.random), lru_cache(1)(_RAW.operator)
    return np.array([book @ operator(book.shape[1]) for book in corpus.scores]), corpus.authors


def _groups(setting: Setting, shape: Doubles) -> tuple[Doubles, Codes, Codes]:
    """Terms, sides and authors. The effect adds the shape to side 1 on every axis."""
    terms, authors = _books(setting, 2 * setting.size)
    sides = authors % 2
    return terms + setting.effect * sides[:, None, None] * shape, sides, authors


def _rejected(tests: list[PermutationTest]) -> list[bool | None]:
    return [None if np.isnan(one.observed) else one.p <= ALPHA for one in tests]


def _components(setting: Setting, smoother: Smoother = _RAW) -> Outcome:
    terms, authors = _books(setting, setting.size)
    terms += setting.effect * setting.random.normal(size=(setting.size, 1, 1))[authors] * _ENDING
    count = 1 if setting.effect else 3
    tests = component_tests(smoother.scaled(terms), authors, count, _DRAWS, setting.random)
    return Outcome(_rejected(tests))


def _discriminant(
    setting: Setting, smoother: Smoother = _RAW, *, of_parts: bool = False
) -> Outcome:
    terms, sides, authors = _groups(setting, _RISE if smoother.z_score else _LEVEL)
    folds = fold_by_author(authors, usual_folds(2 * setting.size), setting.random)
    shuffles = shuffle_by_author(sides, authors, 0 if of_parts else _DRAWS, setting.random)
    fit = discriminant(smoother.scaled(terms), sides, authors, folds, shuffles, _COMPONENTS)
    if of_parts:
        is_shown = any(one.is_shown for one in fdr_adjusted([part.estimate for part in fit.parts]))
        return Outcome([is_shown], () if setting.effect else [not is_shown])
    rejected = fit.test.p <= ALPHA if can_reject(sides, shuffles) else None
    return Outcome([rejected], () if setting.effect else [fit.validated.covers(0.5)])


def _levels(setting: Setting) -> Outcome:
    corpus = setting.source.corpus(2 * setting.size, setting.random)
    sides = corpus.authors % 2
    levels = corpus.levels + setting.effect * sides[:, None]
    found = fdr_adjusted([effect_size(axis, sides, corpus.authors).estimate for axis in levels.T])
    if setting.effect:
        return Outcome([one.is_shown for one in found], [one.covers(1) for one in found])
    is_shown = any(one.is_shown for one in found)
    return Outcome([is_shown], [not is_shown])


def _likeness(setting: Setting) -> Likeness:
    """All books share an ending, which makes every cosine positive with no effect at all."""
    terms, sides, authors = _groups(setting, _RISE)
    members = sides == np.arange(2)[:, None]
    return likeness(_Z_SCORED.scaled(terms + _ENDING), members, authors, _DRAWS, setting.random)


def _cosines(setting: Setting) -> Outcome:
    found = _likeness(setting)
    tests = [found.own_cosine[1]] + ([] if setting.effect else found.cosines[1][:1])
    return Outcome(_rejected(tests) if found.is_testable else ())


def _nearest(setting: Setting) -> Outcome:
    found = _likeness(setting)
    tests = [found.accuracy] + ([] if setting.effect else [found.own_share[0], found.share[0]])
    return Outcome(_rejected(tests) if found.is_testable else ())


def _similar(setting: Setting, *, of_best: bool = False) -> Outcome:
    """The effect adds the arcs of an unrelated book both to this one and to the first other."""
    terms, authors = _books(setting, setting.size + 2)
    book, shared, others = terms[authors == 0][0], terms[authors == 1][0], terms[authors > 1]
    others[0] += setting.effect * shared
    book, others = _Z_SCORED.scaled(book + setting.effect * shared), _Z_SCORED.scaled(others)
    found = similarity(book, others, 10 * _DRAWS + 9, setting.random)
    return Outcome(_rejected([found.best] if of_best else found.cosines[:1]))


def _concept(setting: Setting) -> Outcome:
    corpus = setting.source.corpus(2 * setting.size, setting.random)
    sides = corpus.authors % 2
    raw = corpus.levels[:, : len(concept.FEATURES)] + setting.effect * sides[:, None]
    is_high = dict(enumerate(map(bool, sides)))
    scores = concept.scores(concept.standardised(raw), is_high, corpus.authors)
    found = concept.agreement(scores, is_high, corpus.authors)
    if found is None:
        return Outcome()
    return Outcome(
        [found.gap.is_shown],
        () if setting.effect else [found.accuracy.covers(0.5), found.gap.covers(0)],
    )


_space = partial(Check, "space", cost=10)

CHECKS = (
    _space(
        "a component's share, z-scored; endings that differ by one deviation",
        partial(_components, smoother=_Z_SCORED),
        (6, 40),
        "authors",
    ),
    _space("a component's share, raw", _components, (6, 20), "authors", power=None),
    _space("the discriminant, raw", _discriminant, (5, 20)),
    _space(
        "the discriminant, z-scored; a rise of one deviation",
        partial(_discriminant, smoother=_Z_SCORED),
        (5, 20),
    ),
    # The effect is spread over all seven. Without the factor for folds the power would be 100%, but
    # the intervals would ignore that the discriminant is itself estimated.
    _space(
        "any of 7 axes' parts in the discriminant",
        partial(_discriminant, of_parts=True),
        power=0.55,
    ),
    _space("any of 7 corrected differences of level", _levels, cost=4),
    Check("likeness", "cosines; a rise of one deviation", _cosines, (5, 20), cost=10),
    Check("likeness", "the nearest group; a rise of one deviation", _nearest, (5, 20), cost=10),
    Check(
        "similar", "a cosine; half of the variance shared", _similar, (1,), "other author", cost=2
    ),
    Check(
        "similar",
        "the best cosine",
        partial(_similar, of_best=True),
        unit="other authors",
        power=None,
        cost=4,
    ),
    Check("concept", "agreement with the labels", _concept, cost=15),
)
