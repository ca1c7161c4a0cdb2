"""Checks of a story's shape, of the count of clear shapes, and of the clusters and modes."""

import numpy as np

from analysis.emotion import shapes
from analysis.emotion.clusters import against_surrogates
from analysis.evaluation.studies.trials import Check, Outcome, Setting
from analysis.inference.authors import Codes
from analysis.inference.estimates import ALPHA, benjamini_hochberg

_FEW_SURROGATES = 19


def _stories(
    setting: Setting, names: tuple[str, ...] = tuple(shapes.SHAPES)
) -> tuple[list[shapes.Shape], Codes]:
    """The effect is one of `names` for each author, with the deviation of a segment's noise."""
    corpus = setting.source.corpus(setting.size, setting.random)
    planted, found, authors = setting.random.choice(names, setting.size), [], []
    for book, author in zip(corpus.scores, corpus.authors, strict=True):
        # Each chunk stands for a few words, so that a short book still fills every segment.
        values = np.repeat(book[0].astype(np.float64), 1 + 2 * shapes.SEGMENTS // book.shape[1])
        if setting.effect:
            segments = values[: len(values) - len(values) % shapes.SEGMENTS]
            deviation = segments.reshape(shapes.SEGMENTS, -1).mean(axis=1).std()
            curve = shapes.template(planted[author], len(values))
            values += setting.effect * deviation * curve / curve.std()
        if shape := shapes.story_shape(values):
            found.append(shape)
            authors.append(author)
    return found, np.array(authors)


def _each(setting: Setting) -> Outcome:
    return Outcome([one.p <= ALPHA for one in _stories(setting)[0]])


def _any(setting: Setting) -> Outcome:
    q_values = benjamini_hochberg([one.p for one in _stories(setting)[0]])
    return Outcome([any(q is not None and q <= ALPHA for q in q_values)])


def _count(setting: Setting) -> Outcome:
    found, authors = _stories(setting)
    p = shapes.clear_share([one.p <= ALPHA for one in found], authors).p
    return Outcome([None if p is None else p <= ALPHA])


def _interval(setting: Setting) -> Outcome:
    """Each author has her own probability of a clear shape, and their mean is 30%."""
    authors = setting.source.corpus(setting.size, setting.random).authors
    probabilities = setting.random.beta(0.3, 0.7, setting.size)[authors]
    share = shapes.clear_share(setting.random.random(len(authors)) < probabilities, authors)
    return Outcome(covered=[(share.low or 0) <= 0.3 <= (share.high or 1)])


def _sharing(setting: Setting) -> tuple[bool, bool]:
    """Whether the clusters, and whether the first mode, are more than chance."""
    found, authors = _stories(setting, ("man in a hole", "Icarus"))
    sharing = against_surrogates(
        found,
        authors,
        setting.random,
        clusters=min(6, len(found) - 1),
        modes=1,
        terms=shapes.TERMS,
        draws=_FEW_SURROGATES,
    )
    return sharing.clusters.p <= ALPHA, sharing.modes[0].p <= ALPHA


CHECKS = (
    Check("shapes", "a story's shape, as strong as its noise", _each, (10,), "authors", cost=8),
    Check("shapes", "any story's corrected shape", _any, (10,), "authors", power=None, cost=4),
    Check("shapes", "the count of clear shapes", _count, unit="authors", cost=10),
    Check("shapes", "the share of clear shapes", _interval, unit="authors", power=None),
    Check(
        "shapes",
        "the clusters, with two planted shapes",
        lambda setting: Outcome(_sharing(setting)[:1]),
        unit="authors",
        cost=10,
    ),
    Check(
        "shapes",
        "the first mode, with two planted shapes",
        lambda setting: Outcome(_sharing(setting)[1:]),
        unit="authors",
        cost=10,
    ),
)
