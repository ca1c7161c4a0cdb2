"""Checks of the means and differences that every study of groups relies on."""

from dataclasses import replace
from functools import partial

import numpy as np

from analysis.evaluation.studies.trials import Check, Outcome, Setting
from analysis.inference.estimates import Estimate, difference, fdr_adjusted, mean

_LARGE_GROUP = 20  # authors
_GROUPS = 5  # the most whose pairs the study of arcs compares


def _mean(setting: Setting) -> Outcome:
    corpus = setting.source.corpus(setting.size, setting.random)
    return Outcome(covered=[mean(axis, corpus.authors).covers(0) for axis in corpus.levels.T])


def _differences(setting: Setting, *sizes: int) -> list[Estimate]:
    """Of every two groups on every axis. The effect is in the first group."""
    corpus = setting.source.corpus(sum(sizes), setting.random)
    groups = np.repeat(np.arange(len(sizes)), sizes)[corpus.authors]
    levels = corpus.levels + setting.effect * (groups == 0)[:, None]
    sides = [(levels[groups == one], corpus.authors[groups == one]) for one in range(len(sizes))]
    return [
        difference(first[:, axis], first_authors, second[:, axis], second_authors)
        for place, (first, first_authors) in enumerate(sides)
        for second, second_authors in sides[place + 1 :]
        for axis in range(levels.shape[1])
    ]


def _each(estimates: list[Estimate], truth: float) -> Outcome:
    return Outcome([one.is_shown for one in estimates], [one.covers(truth) for one in estimates])


def _difference(setting: Setting) -> Outcome:
    return _each(_differences(setting, setting.size, setting.size), setting.effect)


def _unequal(setting: Setting) -> Outcome:
    return _each(_differences(setting, setting.size, _LARGE_GROUP), setting.effect)


def _shared_authors(setting: Setting) -> Outcome:
    """Books are dealt to the sides at random, so that many authors are on both."""
    corpus = setting.source.corpus(setting.size, setting.random)
    authors, is_first = corpus.authors, setting.random.permutation(len(corpus.authors)) % 2 == 0
    estimates = [
        difference(axis[is_first], authors[is_first], axis[~is_first], authors[~is_first])
        for axis in corpus.levels.T
    ]
    return _each([one for one in estimates if one.error is not None], 0)


def _family(setting: Setting, groups: int) -> Outcome:
    estimates = fdr_adjusted(_differences(setting, *[setting.size] * groups))
    if setting.effect:
        return _each(estimates, setting.effect)
    is_wrong = any(one.is_shown for one in estimates)
    return Outcome([is_wrong], [not is_wrong])


def _one_of_many(setting: Setting) -> Outcome:
    """The hardest case for a correction: only the first axis has the effect."""
    estimates = _differences(replace(setting, effect=0), setting.size, setting.size)
    estimates[0] = replace(estimates[0], value=estimates[0].value + setting.effect)
    return _each(fdr_adjusted(estimates)[:1], setting.effect)


_check = partial(Check, "all", power=None)

CHECKS = (
    _check("a group's mean", _mean, unit="authors"),
    _check("a difference", _difference, power=0.8),
    _check("a difference from 20 authors", _unequal, (3, 5), "authors"),
    _check("a difference with authors on both sides", _shared_authors, (6, 20), "authors"),
    _check("any of 7 corrected differences", partial(_family, groups=2), power=0.8),
    # Each of seven is tested at 0.7%, which leaves the t-test a power of 62%.
    _check("the only true one of 7 corrected differences", _one_of_many, (20,), power=0.6),
    _check("any of 70 corrected differences", partial(_family, groups=_GROUPS), (3, 10)),
)
