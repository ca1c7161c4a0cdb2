import pytest

from analysis.document.spans import Span
from analysis.evaluation.counts import Counts
from analysis.evaluation.quotations import detection_counts


def test_only_letters_count_and_each_counts_once():
    counts = detection_counts("ab, cd ef", [Span(0, 6), Span(1, 5)], [Span(5, 9)])
    assert counts == Counts(right=1, found=4, true=3)
    assert (counts.precision, counts.recall, counts.f1) == pytest.approx((1 / 4, 1 / 3, 2 / 7))


def test_books_pool_by_their_letters():
    assert (Counts(90, 90, 90) + Counts(0, 10, 10)).f1 == pytest.approx(0.9)


def test_finding_nothing_in_a_book_without_speech_is_right():
    assert detection_counts("Rain fell.", [], []).f1 == 1
