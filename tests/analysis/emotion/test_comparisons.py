from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from analysis.emotion.comparisons import asymmetries, surrogates, tukey_fences
from analysis.emotion.correlations import (
    POINTS,
    correlation,
    mean_across,
    resample,
    rotated_arcs,
    unit_ranks,
)
from analysis.emotion.dynamics import METRICS, matched_metrics, metric_rows, rolling_arc
from analysis.evaluation.studies.trials import autoregressive


@pytest.fixture
def random():
    return np.random.default_rng(0)


def words(random, count):
    """As a word list scores them: few count, and fewer of those are negative."""
    return random.choice([np.nan, 0.2, 0.75], count, p=[0.8, 0.03, 0.17])


def test_matched_metrics_are_the_means_of_stretches(random):
    arc = random.normal(size=30)
    matched, short = matched_metrics([arc, arc[:10]], window=10)

    each = [metric_rows(arc[None, start : start + 11])[0] for start in (0, 9, 19)]
    means = np.ma.masked_invalid(each).mean(axis=0).filled(np.nan)
    assert matched == pytest.approx([arc.mean(), *means[1:]], nan_ok=True)
    assert short == pytest.approx([arc[:10].mean(), *[np.nan] * 13], nan_ok=True)


@pytest.mark.parametrize("metric", ["variability", "displacement_length"])
def test_matching_removes_the_effect_of_length(random, metric):
    lengths = np.geomspace(200, 3000, 300).astype(int)
    arcs, column = [rolling_arc(words(random, n), 100) for n in lengths], METRICS.index(metric)

    whole = [metric_rows(arc[None])[0, column] for arc in arcs]
    assert stats.spearmanr(lengths, whole)[0] > 0.3
    assert abs(stats.pearsonr(np.log(lengths), matched_metrics(arcs, 100)[:, column])[0]) < 0.15


def test_fences_are_tukeys_at_one_length_and_wider_for_a_short_voice(random):
    assert np.array(tukey_fences([1, 2, 3, 4, 5], [9] * 5))[:, 0] == pytest.approx([-1, 7])
    tokens = np.repeat([100, 1600], 200)
    low, high = tukey_fences(random.normal(size=400) / tokens**0.5, tokens)
    assert (high - low)[0] / (high - low)[-1] == pytest.approx(4, rel=0.25)


def test_random_words_rise_faster_and_fall_deeper_but_only_by_chance(random):
    found = np.array([asymmetries(words(random, 4000), 100, random) for _ in range(40)])
    first, second, chance = found[:, [0, 3]].transpose(2, 0, 1)  # the rates, and the peaks

    assert stats.ttest_rel(first, second, alternative="greater").pvalue.max() < 0.001
    assert stats.ttest_1samp(first - second - chance, 0).pvalue.min() > 0.05


def test_a_sudden_rise_and_a_slow_recovery_are_found(random):
    shocks = np.tile(0.99 ** np.arange(500), 6)
    rise, recovery, chance = asymmetries(shocks, 20, random)[2]
    assert rise - recovery - chance > 2 * recovery


def test_surrogates_keep_the_scores_and_their_autocorrelation(random):
    values = autoregressive((3000,), 0.98, random)
    [other] = surrogates(values, 100, 1, random)

    assert sorted(other) == sorted(values)
    assert abs(stats.pearsonr(values, other)[0]) < 0.5
    assert rolling_arc(other, 100).std() == pytest.approx(rolling_arc(values, 100).std(), rel=0.05)


def test_a_rotation_is_the_arc_of_the_rotated_tokens(random):
    values = random.random(120)
    expected = [resample(rolling_arc(np.roll(values, -k), 50), POINTS, 0.05) for k in (0, 40, 80)]
    assert rotated_arcs(values, 50, 0.05, count=3) == pytest.approx(np.array(expected))


def test_a_very_short_arcs_chance_is_measured_in_the_bins_of_its_rho(random):
    long, short = random.random(2000), random.random(30)
    first, second = (
        unit_ranks(rotated_arcs(one, 20, count=1, steps=11))[0] for one in (long, short)
    )
    rho = correlation(rolling_arc(long, 20), rolling_arc(short, 20))
    assert first @ second == pytest.approx(rho, abs=1e-6)


def test_the_mean_across_books_counts_each_author_once(random):
    curves = random.normal(size=(4, 30))
    rhos, twice = stats.spearmanr(curves.T)[0], [0, 0, 1, 2, 3]

    def mean_of(authors):
        return np.mean([rhos[pair] for pair in combinations(authors, 2)])

    found = mean_across(unit_ranks(curves[twice]), np.arange(5), np.array(twice))
    jackknife = np.std([mean_of(three) for three in combinations(range(4), 3)]) * 3**0.5
    assert (found.value, found.error) == pytest.approx((mean_of(range(4)), jackknife), abs=1e-6)
