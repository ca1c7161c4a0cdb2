"""Checks of the studies of emotion dynamics and of voices, on simulated speech.

A voice has a real one's scored words in each window, in a window ten times shorter. As in PDNC by
labMT, a quarter of them are negative, moods persist, and the lengths of voices are log-normal.
"""

from functools import cache

import numpy as np
import scipy

from analysis.document.arrays import Doubles
from analysis.emotion import correlations
from analysis.emotion.comparisons import (
    AUTHOR,
    CHARACTER,
    IN_TIME,
    INTERACTION,
    GenderedVoices,
    VoiceMeasures,
    asymmetries,
    gender_tests,
    tukey_fences,
)
from analysis.emotion.correlations import POINTS, Ranks, correlation, rotated_arcs, unit_ranks
from analysis.emotion.dynamics import METRICS, STRETCH, matched_metrics, rolling_arc
from analysis.evaluation.studies.trials import Check, Outcome, Setting, autoregressive
from analysis.inference.estimates import ALPHA, Estimate

WINDOW = 50
_NEGATIVE = 0.24  # of the scored words
# The share of a mood's variance and its correlation from word to word, in a sentence, a scene and
# a part of the book. They give the scores' autocorrelation in PDNC: 0.08, 0.03 and 0.01 at 1, 5
# and 20 words.
_MOODS = ((0.11, 0.55), (0.05, 0.93), (0.01, 0.995))
_NOISE = 1 - sum(share for share, _ in _MOODS)
_LENGTHS = (1.43, 0.94)  # the mean and the deviation of the logarithm, in windows
_BETWEEN_AUTHORS = 0.02  # the deviation of their mean valence
_POOL = 4000  # voices
_CAST = 8
_ROTATIONS = 40  # fewer than a study's, for speed
_DRAWS = 39


def voice(random: np.random.Generator, shortest: float = 1, mood: Doubles | None = None) -> Doubles:
    """Draw the scores of a voice of at least `shortest` windows. `mood` is stretched over it."""
    size = 0
    while size < shortest * WINDOW + 3:
        size = int(WINDOW * random.lognormal(*_LENGTHS))
    feeling = random.normal(0, _NOISE**0.5, size)
    feeling += sum(autoregressive((size,), r, random) * share**0.5 for share, r in _MOODS)
    if mood is not None:
        feeling += np.interp(np.linspace(0, 1, size), np.linspace(0, 1, len(mood)), mood)
    is_negative = feeling < scipy.special.ndtri(_NEGATIVE)
    return np.where(is_negative, 0.26, 0.74) + random.normal(0, 0.06, size)


@cache
def _pool() -> tuple[Doubles, Doubles]:
    """The lengths and the matched metrics of many voices, from the shortest."""
    random = np.random.default_rng(0)
    voices = sorted((voice(random) for _ in range(_POOL)), key=len)
    arcs = [rolling_arc(one, WINDOW) for one in voices]
    return np.array([len(one) for one in voices], dtype=float), matched_metrics(arcs, WINDOW)


def _cast(setting: Setting, effect: str, metric: str) -> tuple[GenderedVoices, float]:
    """Return characters, and the true size of the effect.

    Women speak a third as much as men, and female authors have more of them. Each author has a
    level and a gap between women and men of her own. The effect is in deviations of the authors'
    means of whatever is compared.
    """
    random, corpus = setting.random, setting.source.corpus(2 * setting.size, setting.random)
    books = np.repeat(np.arange(len(corpus.authors)), _CAST)
    authors = corpus.authors[books]
    by_women = authors < setting.size
    women = random.random(len(books)) < np.where(by_women, 0.6, 0.35)
    places = np.asarray(random.beta(np.where(women, 1, 2.2), np.where(women, 2.2, 1)))
    values = _pool()[1][(places * _POOL).astype(int)]
    level, gap, scale = corpus.levels[books].T[np.arange(3) % corpus.levels.shape[1]]
    values[:, 0] += _BETWEEN_AUTHORS * (level + gap * (women - 0.5) / 2)
    values[:, 1:] *= np.exp(0.15 * scale)[:, None]
    voices = VoiceMeasures(values, books, authors)
    first, second = (side[:, METRICS.index(metric)] for side in voices.paired(women, ~women))
    spread = voices.mean((first + second) / 2 if effect == AUTHOR else first - second)
    size = setting.effect * (spread.error or 0) * spread.authors[0] ** 0.5
    contrast = {CHARACTER: women - 0.5, AUTHOR: by_women, INTERACTION: (women - 0.5) * by_women}
    values[:, METRICS.index(metric)] += size * contrast[effect]
    return GenderedVoices(voices, women, ~women, by_women, ~by_women), size


def _gender(setting: Setting, effect: str, metric: str = "mean") -> Outcome:
    """With no effect, the test is judged before its correction, which would hide a fault."""
    cast, truth = _cast(setting, effect, metric)
    tests = gender_tests({"": cast})
    if setting.effect:
        return _each([tests["", metric, effect]], truth)
    chosen = METRICS[:1] if metric == "mean" else METRICS[1:]
    own = [tests["", name, effect] for name in chosen]
    return _each([Estimate(one.value, one.authors, one.error, one.freedom) for one in own])


def _any_gender(setting: Setting) -> Outcome:
    tests = gender_tests({"": _cast(setting, CHARACTER, "mean")[0]})
    return Outcome([any(one.is_shown for one in tests.values())])


def _each(estimates: list[Estimate], truth: float | None = 0) -> Outcome:
    tested = [one for one in estimates if one.error]
    covered = [] if truth is None else [one.covers(truth) for one in tested]
    return Outcome([one.is_shown for one in tested], covered)


def _narration(setting: Setting) -> Outcome:
    """The narration is one of the longer voices."""
    random, corpus = setting.random, setting.source.corpus(setting.size, setting.random)
    books = np.repeat(np.arange(len(corpus.authors)), _CAST)
    narrates = np.arange(len(books)) % _CAST == 0
    places = random.uniform(np.where(narrates, 0.7, 0), 1)
    voices = VoiceMeasures(_pool()[1][(places * _POOL).astype(int)], books, corpus.authors[books])
    characters, narration = voices.paired(~narrates, narrates)
    return _each([voices.mean(one) for one in (characters - narration).T[:2]])


def _outliers(setting: Setting) -> Outcome:
    lengths, rows = _pool()
    chosen = setting.random.choice(np.flatnonzero(lengths >= STRETCH * WINDOW), setting.size)
    tokens, flagged = lengths[chosen], []
    for values in rows[chosen, :2].T:
        low, high = tukey_fences(values, tokens)
        flagged += [*((values < low) | (values > high))[tokens <= np.quantile(tokens, 0.25)]]
    return Outcome(flagged)


def _asymmetry(setting: Setting, *, in_time: bool) -> Outcome:
    """Each author has one book, of three voices."""
    random, books = setting.random, np.repeat(np.arange(setting.size), 3)
    rows = np.array([asymmetries(voice(random, STRETCH), WINDOW, random) for _ in books])
    voices = VoiceMeasures(rows[..., 0] - rows[..., 1] - rows[..., 2], books, books)
    estimates = [voices.mean(one) for one in voices.by_book(books >= 0).T]
    return _each(estimates[: len(IN_TIME)] if in_time else estimates[len(IN_TIME) :])


def _ranks(values: Doubles, steps: int = POINTS) -> Ranks:
    return unit_ranks(rotated_arcs(values, WINDOW, count=_ROTATIONS, steps=steps))


def _rho(first: Doubles, second: Doubles) -> float:
    return correlation(rolling_arc(first, WINDOW), rolling_arc(second, WINDOW)) or 0.0


def _pair(setting: Setting) -> Outcome:
    mood = 0.6 * setting.effect * setting.random.normal(size=20)
    pair = [voice(setting.random, setting.size, mood) for _ in range(2)]
    steps, rho = min(map(len, pair)) - WINDOW + 1, _rho(*pair)
    test = correlations.pair_test(rho, *(_ranks(one, steps) for one in pair))
    covered = [] if setting.effect else [abs(rho) <= test.chance_high]
    return Outcome([test.p <= ALPHA], covered)


def _mean_rho(setting: Setting) -> Outcome:
    """Each author has one book, whose three characters make three pairs."""
    random, books, rhos = setting.random, np.repeat(np.arange(setting.size), 3), []
    for _ in range(setting.size):
        cast = [voice(random) for _ in range(3)]
        rhos += [_rho(cast[i - 1], cast[i]) for i in range(3)]
    voices = VoiceMeasures(np.array(rhos)[:, None], books, books)
    by_book = voices.by_book(books >= 0)[:, 0]
    truth = setting.effect * by_book.std(ddof=1)
    return _each([voices.mean(by_book + truth)], truth)


def _diversity(setting: Setting) -> Outcome:
    cast = [_ranks(voice(setting.random)) for _ in range(setting.size)]
    draws = [
        np.vstack([one[:1], correlations.sample_rotations(one, _DRAWS, setting.random)])
        for one in cast
    ]
    pairs = correlations.pairs_across(np.arange(setting.size))
    rhos = np.array(list(correlations.draws_across(draws, pairs)))
    if setting.size < _CAST:
        return Outcome([correlations.diversity_test(rhos.std(axis=1)).p <= ALPHA])
    tests = correlations.extreme_tests(rhos.min(axis=1), rhos.max(axis=1))
    return Outcome([any(one.p <= ALPHA for one in tests)])


def _across(setting: Setting) -> Outcome:
    """An author's two characters share a mood. The effect is one as large that all authors do."""
    random, authors = setting.random, np.repeat(np.arange(setting.size), 2)
    moods = 0.3 * random.normal(size=(setting.size, 5)) + 0.3 * setting.effect * np.array(
        [1, -1, -1, 1, 1]
    )
    curves = [rotated_arcs(voice(random, mood=moods[one]), WINDOW, count=1)[0] for one in authors]
    estimate = correlations.mean_across(unit_ranks(np.array(curves)), authors, authors)
    return _each([estimate], None if setting.effect else 0)


CHECKS = (
    Check(
        "dynamics", "the mean by the character's gender", lambda s: _gender(s, CHARACTER), cost=4
    ),
    Check("dynamics", "the mean by the author's gender", lambda s: _gender(s, AUTHOR), cost=3),
    Check(
        "dynamics",
        "the interaction of the two genders",
        lambda setting: _gender(setting, INTERACTION),
        power=None,
        cost=4,
    ),
    Check(
        "dynamics",
        "13 metrics by gender, where women speak less",
        lambda setting: _gender(setting, CHARACTER, "variability"),
        cost=4,
    ),
    Check("dynamics", "any of 42 corrected tests of gender", _any_gender, power=None, cost=4),
    Check("dynamics", "characters against narration", _narration, unit="authors", power=None),
    Check("dynamics", "outliers among the shortest voices", _outliers, (20, 200), "voices", None),
    Check(
        "dynamics",
        "rise against recovery",
        lambda setting: _asymmetry(setting, in_time=True),
        unit="authors",
        power=None,
        cost=10,
    ),
    Check(
        "dynamics",
        "low against high displacements",
        lambda setting: _asymmetry(setting, in_time=False),
        unit="authors",
        power=None,
        cost=10,
    ),
    Check(
        "voices",
        "a pair; the effect is a shared mood",
        _pair,
        (1, 12),
        "or more windows",
        cost=2,
    ),
    Check("voices", "the mean rho within books", _mean_rho, unit="authors", cost=10),
    Check("voices", "a book's diversity", _diversity, (3, 6), "characters", None, cost=4),
    Check("voices", "the extremes across books", _diversity, (20,), "characters", None, cost=6),
    Check("voices", "the mean rho across books", _across, unit="authors", cost=4),
)
