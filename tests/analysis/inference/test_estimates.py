import numpy as np
import pytest
import scipy

from analysis.inference.authors import author_means
from analysis.inference.estimates import difference, fdr_adjusted, mean, simultaneous_band
from analysis.inference.permutation_tests import FEWEST_TO_FLIP, p_value, sign_flips

AUTHORS = np.arange(8)


def sample(seed, size=8):
    return np.random.default_rng(seed).normal(size=size)


def test_a_prolific_author_counts_once():
    assert author_means([1, 2, 3, 10], [7, 7, 7, 2])[1].tolist() == [10, 2]
    assert mean([1, 2, 3, 10], [7, 7, 7, 2]).value == 6


def check(estimate, expected):
    assert estimate.p == pytest.approx(expected.pvalue)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_a_mean_is_students():
    check(mean(sample(0), AUTHORS), scipy.stats.ttest_1samp(sample(0), 0))


def test_a_difference_is_welchs_between_authors_and_paired_within_them():
    first, second = sample(0), 3 * sample(1)

    check(
        difference(first, AUTHORS, second, AUTHORS + 8),
        scipy.stats.ttest_ind(first, second, equal_var=False),
    )
    check(difference(first, AUTHORS, second, AUTHORS), scipy.stats.ttest_rel(first, second))


def test_a_small_side_gains_nothing_by_looking_tight():
    few, many = [1, 1.01, 1.02], sample(0, 20)
    estimate = difference(few, [20, 21, 22], many, np.arange(20))

    assert scipy.stats.ttest_ind(few, many, equal_var=False).pvalue < 0.001
    assert not estimate.is_shown
    assert estimate.t == pytest.approx(scipy.stats.ttest_ind(few, many).statistic)
    assert estimate.freedom == pytest.approx((1 / 3 + 1 / 20) ** 2 / (1 / 18 + 1 / 7600))


@pytest.mark.parametrize(
    "estimate",
    [
        mean(sample(0), AUTHORS // 4),
        mean(np.ones(8), AUTHORS),
        difference(sample(0) + 9, AUTHORS // 4, sample(1), AUTHORS + 8),
    ],
)
def test_with_two_authors_or_no_spread_there_is_no_test(estimate):
    assert (estimate.p, estimate.low, estimate.high, estimate.is_shown) == (None, None, None, False)


@pytest.mark.parametrize("seed", range(20))
def test_a_corrected_interval_excludes_zero_just_where_q_is_small(seed):
    family = [mean(sample([seed, one]) + one / 8, AUTHORS) for one in range(12)]
    corrected = fdr_adjusted([*family, mean([1], [0])])

    q_values = scipy.stats.false_discovery_control([one.p for one in family])
    assert [one.q for one in corrected] == [*q_values, None]
    assert [not one.low < 0 < one.high for one in corrected[:-1]] == list(q_values <= 0.05)


def test_a_band_about_parallel_lines_is_students_interval():
    levels = sample(0, 5)
    band = simultaneous_band(
        levels[:, None] * np.ones(10), np.arange(5), 50_000, np.random.default_rng(0)
    )

    assert band.high == pytest.approx(mean(levels, np.arange(5)).high, rel=0.02)


def test_a_band_needs_three_authors():
    band = simultaneous_band(sample(0, (8, 5)), AUTHORS // 4, 100, np.random.default_rng(0))

    assert np.isnan(band.low).all()
    assert not np.isnan(band.middle).any()


def test_flipping_the_signs_of_a_few_authors_is_exact():
    values = sample(0) + 0.7
    flipped = np.abs(sign_flips(8, 1000, np.random.default_rng(0)) @ values)
    expected = scipy.stats.permutation_test([values], np.sum, permutation_type="samples")

    assert p_value(abs(values.sum()), flipped) == pytest.approx(expected.pvalue)


def test_the_fewest_authors_are_those_who_can_reach_the_level():
    def least(authors):
        return 1 / (1 + len(sign_flips(authors, 1000, np.random.default_rng(0))))

    assert least(FEWEST_TO_FLIP) <= 0.05 < least(FEWEST_TO_FLIP - 1)
