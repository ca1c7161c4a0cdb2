import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.axes.arcs import Smoother, arc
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
