import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from statsmodels.stats.proportion import proportion_confint

from analysis.inference.cross_validation import accuracy, balanced_accuracy, can_reject, separation


def test_balanced_accuracy_is_scikit_learns_with_one_book_each():
    true, said = np.random.default_rng(0).integers(0, 4, (2, 50))
    expected = balanced_accuracy_score(true, said)
    assert balanced_accuracy(true, said, np.arange(50)) == pytest.approx(expected)


def test_a_prolific_author_counts_once():
    true, authors = np.array([0] * 9 + [1]), np.array([0] * 8 + [1, 2])
    assert balanced_accuracy(true, np.array([0] * 8 + [1, 1]), authors) == 0.75


def test_the_interval_is_wilsons_for_the_authors_and_folds():
    authors = np.repeat(np.arange(24), 3)
    true = authors % 2
    found = accuracy(true, np.where(authors < 18, true, 1 - true), authors, folds=2)
    # Two folds triple the variance, so 24 authors count as 8.
    assert (found.low, found.high) == pytest.approx(proportion_confint(6, 8, method="wilson"))
    assert accuracy(true[:12], true[:12], authors[:12], folds=2).low is None


def test_a_separation_is_welchs_widened_and_never_a_negative_finding():
    sides = ([1, 3, 4, 6], [0, 0, 1, 2]), ([0, 1, -1], [3, 4, 5])
    welch = stats.ttest_ind([2, 4, 6], [0, 1, -1], equal_var=False)
    assert separation(*sides[0], *sides[1], 2).t == pytest.approx(welch.statistic / 3**0.5)
    assert separation([-5, -5.1, -4.9], [0, 1, 2], [5, 5.1, 4.9], [3, 4, 5], 2).t == -1


@pytest.mark.parametrize(("same", "expected"), [(1, True), (2, False)])
def test_a_mirror_image_is_the_same_parting(same, expected):
    shuffles = np.array([[1, 1, 0, 0]] * same + [[0, 1, 0, 1], [0, 0, 0, 0]] * 10)
    assert can_reject(np.array([0, 0, 1, 1]), shuffles) == expected
