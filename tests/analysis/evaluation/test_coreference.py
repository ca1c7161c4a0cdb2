import pytest

from analysis.evaluation.coreference import compare


def entities(*groups):
    return {mention: group for group in groups for mention in group}


def test_a_hand_worked_case_with_a_missed_and_two_spurious_mentions():
    counts = compare(entities("ab", "cd", "fghi"), entities("abc", "defg"))
    assert (counts.muc.recall, counts.muc.precision) == pytest.approx((2 / 5, 2 / 5))
    recalled = 4 / 3 + 1 / 3 + 1 / 4 + 4 / 4
    assert (counts.b_cubed.recall, counts.b_cubed.precision) == pytest.approx((recalled / 7, 4 / 8))
    assert (counts.ceaf.recall, counts.ceaf.precision) == pytest.approx((1.3 / 2, 1.3 / 3))
    assert counts.f1 == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_a_perfect_answer_scores_one():
    assert compare(entities("ab", "c"), entities("ab", "c")).f1 == 1
