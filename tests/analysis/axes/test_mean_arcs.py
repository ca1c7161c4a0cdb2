"""The statistics of the studies `arcs`, `dialogue` and `robustness`."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.axes import dialogue, mean_arcs, robustness
from analysis.axes.arcs import Smoother, arc, resample
from analysis.evaluation.studies.trials import Simulated
from analysis.inference.estimates import benjamini_hochberg
from analysis.inference.statistics import cohens_d, pearson, spearman


@pytest.fixture
def random():
    return np.random.default_rng(0)


@given(st.integers(2, 900), st.sampled_from([50, 300]), st.sampled_from([0, 0.05, 0.15]))
def test_terms_give_the_curve_of_the_plain_filter(length, points, smoothing):
    scores = np.random.default_rng(length).normal(0, 0.05, length)
    smoother = Smoother(points, smoothing)
    plain = arc(scores, points=points, smoothing=smoothing)
    # A long book's curve is read off half a step nearer to its ends.
    tolerance = 0.3 / points if length > points and smoothing else 1e-4
    assert smoother.curves(smoother.terms(scores)) == pytest.approx(plain, abs=tolerance)


def test_z_scoring_is_scipys_and_leaves_a_flat_arc_flat(random):
    scores, plain, scaled = random.normal(size=200), Smoother(), Smoother(z_score=True)
    expected = stats.zscore(plain.curves(plain.terms(scores)))
    assert scaled.curves(scaled.terms(scores)) == pytest.approx(expected)
    assert not scaled.terms(np.full(200, 0.3)).any()


def test_statistics_by_hand():
    assert cohens_d([2, 4, 6], [1, 2, 3]) == pytest.approx(2 / 2.5**0.5)
    assert spearman([1, 2, 3, 4], [1, 10, 1000, 100]) == pytest.approx(0.8)
    assert benjamini_hochberg([0.01, None, 0.04, 0.03]) == pytest.approx([0.03, None, 0.04, 0.04])
    assert [cohens_d([1], [2]), cohens_d([1, 1], [1, 1]), pearson([1, 1], [1, 2])] == [None] * 3


SMOOTHER = Smoother(points=40)


def test_flipping_signs_is_scipys_exact_test_of_authors_centred_arcs(random):
    terms = SMOOTHER.terms(random.normal(5, 1, (14, 1, 80)) + np.linspace(0, 0.3, 80))
    test = mean_arcs.sign_flip_test(terms, np.arange(14) // 2, SMOOTHER, 1000, random)

    arcs = SMOOTHER.curves(terms)[:, 0].reshape(7, 2, -1).mean(axis=1)
    arcs -= arcs.mean(axis=1, keepdims=True)
    theirs = stats.permutation_test(
        [np.ones(7)],
        lambda signs: np.ptp(signs @ arcs / 7),
        permutation_type="samples",
        alternative="greater",
    )
    assert (test.ranges[0], test.p_values[0]) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert test.band.middle == pytest.approx(test.curves.mean())
    null = test.curves.mean() + np.array(list(product([-1, 1], repeat=7))) @ arcs / 7
    inside = ((test.band.low - 1e-9 <= null) & (null <= test.band.high + 1e-9)).all(axis=1)
    assert 0.95 <= inside.mean() <= 0.97


def test_many_books_by_five_authors_are_not_tested(random):
    terms = SMOOTHER.terms(random.normal(size=(50, 2, 40)) + np.linspace(0, 5, 40))
    test = mean_arcs.sign_flip_test(terms, np.arange(50) % 5, SMOOTHER, 1000, random)
    assert np.isnan([*test.p_values, *test.band.low.ravel()]).all()


def test_a_prolific_author_counts_once_in_a_mean_arc(random):
    terms = SMOOTHER.terms(np.array([9.0, 9, 9, 9, 0, 3])[:, None, None] * np.ones(40))
    band = mean_arcs.mean_arc(terms, np.array([0, 0, 0, 0, 1, 2]), SMOOTHER, 20_000, random)
    # With flat arcs, the band is Student's interval.
    reach = stats.t.ppf(0.975, 2) * stats.sem([9, 0, 3])
    assert band.middle == pytest.approx(4)
    assert band.high == pytest.approx(4 + reach, rel=0.03)


def test_a_flat_arc_is_never_significant(random):
    books = np.full((6, 1, 50), 0.1)
    [shuffled] = mean_arcs.shuffle_tests(books, [range(6)], SMOOTHER, 50, random)
    flipped = mean_arcs.sign_flip_test(SMOOTHER.terms(books), np.arange(6), SMOOTHER, 50, random)
    assert [*shuffled.p_values, *flipped.p_values] == [1, 1]


@pytest.mark.parametrize("pooled", [False, True])
def test_the_papers_shuffle_finds_a_rise_and_not_white_noise(random, pooled, monkeypatch):
    if pooled:
        monkeypatch.setattr(mean_arcs, "_SHUFFLED_CHUNKS", 1)
    rise = np.array([np.linspace(0, 0.5, 80), np.zeros(80)])
    books = [rise + random.normal(size=(2, 80)) for _ in range(30)]
    [test] = mean_arcs.shuffle_tests(books, [range(30)], SMOOTHER, 199, random)
    assert test.p_values[0] == 1 / 200
    assert test.p_values[1] > 0.05


def test_24_rotated_books_fool_the_papers_shuffle_but_not_the_flip(random):
    corpus = Simulated().corpus(10, random)
    flipped, shuffled = mean_arcs.false_positive_rates(
        corpus.scores[:24], corpus.authors[:24], SMOOTHER, 100, random
    )
    assert 0.02 < flipped.mean() < 0.08
    assert shuffled.mean() > 0.5


def test_gender_contrasts_are_paired_and_welch_tests_of_authors(random):
    women, men = random.normal(size=(2, 16, 1))
    authors = np.arange(16) // 2
    found = dialogue.gender_contrasts(women, men, authors, authors < 4, authors >= 4)
    p = {(one.of, one.among): one.estimates[0].p for one in found}
    t = {(one.of, one.among): one.estimates[0].t for one in found}

    hers, his = (side.reshape(8, 2).mean(axis=1) for side in (women, men))
    assert p["speakers", ""] == pytest.approx(stats.ttest_rel(hers, his).pvalue)
    assert p["speakers", "male"] == pytest.approx(stats.ttest_rel(hers[4:], his[4:]).pvalue)
    for key, own in {
        ("authors", ""): hers + his,
        ("authors", "male"): his,
        ("interaction", ""): hers - his,
    }.items():
        welch = stats.ttest_ind(own[:4], own[4:], equal_var=False)
        assert (t[key], p[key]) == pytest.approx((welch.statistic, welch.pvalue))


def test_a_book_with_one_voice_does_not_pose_as_a_gap_between_speakers():
    women, men = np.array([[1.0], [2], [np.nan]]), np.array([[1.0], [2], [50]])
    everyone = np.ones(3, dtype=bool)
    [found] = dialogue.gender_contrasts(women, men, np.arange(3), ~everyone, everyone)
    assert (found.estimates[0].value, found.books.tolist()) == (0, [0, 1])


def test_mean_absolute_deviation_by_hand(random):
    voices = [np.full((1, 200), level) for level in (0.0, 1, 5)]
    [test] = dialogue.mean_absolute_deviations(voices, np.arange(3), SMOOTHER, random)
    assert test.observed == pytest.approx((2 + 1 + 3) / 3)
    assert test.chance < test.observed


def test_a_short_voice_deviates_more_but_so_does_its_chance_level(random):
    women, men = (random.normal(size=(20, 1, turns)) for turns in (100, 900))
    [hers], [his] = (
        dialogue.mean_absolute_deviations(side, np.arange(20), SMOOTHER, random)
        for side in (women, men)
    )
    assert hers.observed / his.observed == pytest.approx(3, rel=0.2)
    assert (hers.chance, his.chance) == pytest.approx((hers.observed, his.observed), rel=0.15)
    matched, [estimate] = dialogue.matched_deviations(women, men, np.arange(20), SMOOTHER, random)
    assert matched[0] == pytest.approx(matched[1], rel=0.15)
    assert not estimate.is_shown


def test_smoothings_of_white_noise_agree_and_so_does_chance(random):
    books, other = random.normal(size=(30, 1, 200)), replace(SMOOTHER, smoothing=0.1)
    found = robustness.compare_settings(books, np.arange(30), SMOOTHER, other, random)
    [one] = found.agreement(range(30), random)
    assert one.median_book.chance == pytest.approx(0.89, abs=0.02)
    assert one.median_book.low < one.median_book.observed < one.median_book.high
    assert one.mean_arcs.chance > 0.7
    curves = (each.curves(each.terms(books[0, 0])) for each in (SMOOTHER, other))
    assert found.observed[0, 0] == pytest.approx(stats.pearsonr(*curves).statistic)


def test_a_related_measure_beats_rotation_and_a_constant_one_has_no_correlation(random):
    books = random.normal(size=(8, 2, 100))
    others = (books + random.normal(size=books.shape) / 2) * [[1], [0]]
    found = robustness.compare_measures(books, others, np.arange(8), SMOOTHER, random)
    related, constant = found.agreement(range(8), random)
    assert related.median_book.low < 0 < related.median_book.high < related.median_book.observed
    assert related.excess.is_shown
    assert constant.excess is None


def test_resampling_first_is_the_papers_order(random):
    scores = random.normal(size=500)
    first = replace(SMOOTHER, resamples_first=True).terms(scores)
    assert first == pytest.approx(SMOOTHER.terms(resample(scores, 40)))
    assert SMOOTHER.curves(first, 90) == pytest.approx(resample(SMOOTHER.curves(first), 90))
