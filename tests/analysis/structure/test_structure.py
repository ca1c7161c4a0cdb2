import numpy as np
import pytest

from analysis.document.spans import Span
from analysis.structure import concept
from analysis.structure.segments import classify, cut_segments, prototypes


def test_segments_keep_within_chapters():
    chunks = [Span(start, start + 10) for start in range(0, 80, 10)]
    chapters = [Span(0, 21), Span(21, 80)]
    assert cut_segments(chunks, chapters, are_scenes=False) == [(0, 20), (20, 50), (50, 80)]
    assert cut_segments(chunks, chapters, are_scenes=True) == chapters


def test_a_labelled_segment_draws_its_like_along():
    x, y, z, odd = np.eye(4, dtype=np.float32)
    examples = {"fight": x[None], "feast": y[None], "none": z[None]}

    def categories(*labelled):
        return [
            name
            for name, _ in classify(
                np.array([x, odd]), list(examples), prototypes(examples, labelled)
            )
        ]

    assert categories() == ["fight", "none"]
    assert categories(("feast", odd), ("gone", x)) == ["fight", "feast"]


def test_concept_learns_from_other_books_labels_only():
    features = np.array([[1.0, 0, 0], [-1, 0, 0]] * 10)
    assert concept.scores(features, {})[0] == pytest.approx(1 / (1 + np.exp(-(3**-0.5))))
    assert concept.scores(features, {0: False})[0] == concept.scores(features, {})[0]
    contrary = concept.scores(features, {book: book % 2 == 1 for book in range(18)})
    assert contrary[18] < 0.5 < contrary[19]
