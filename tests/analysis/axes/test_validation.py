import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from analysis.axes.dialogue import window_gender
from analysis.axes.projection import occurrences, sample_contexts
from analysis.axes.robustness import tfidf_scores, vader_scores
from analysis.axes.validation import (
    chance_agreement,
    chance_stability,
    leave_one_out,
    placebo_cosines,
    score_pairs,
    shipped_pairs,
)
from analysis.document.spans import Span
from analysis.languages import DEFAULT, PROFILES, profile


def test_a_context_is_five_words_a_side():
    text = "a b c d e f g, _He_ said; h i j k l m. The other."
    assert sample_contexts([text], ["he", "she"]) == {
        "he": ["c d e f g, _He_ said; h i j k"],
        "she": [],
    }


@given(st.lists(st.sampled_from(["he", "He", "the", "hen", "well bred", "😀", "\r\n", "_he_"])))
def test_occurrences_are_whole_words(words):
    text = " ".join(words)
    found = occurrences(text, ["he", "well bred"])
    assert len(found["he"]) == sum(word.strip("_").lower() == "he" for word in words)
    assert [text[slice(*span)] for span in found["well bred"]] == re.findall("well bred", text)


def test_the_sample_is_even_and_seeded():
    texts = [f"{side} he. " * 400 for side in ("early", "late")]
    sample = sample_contexts(texts, ["he"], most=200)["he"]
    assert len(sample) == 200
    assert 75 < sum("early" in context for context in sample) < 125
    assert sample == sample_contexts(texts, ["late", "he"], most=200)["he"]
    assert sample != sample_contexts(texts, ["he"], most=200, seed=1)["he"]


def test_leaving_a_word_out_by_hand():
    x, y, z = np.eye(3)
    # The axis is ((x + y) / sqrt 2 - z) / sqrt 2, and without x it is (y - z) / sqrt 2.
    expected = (1 / 2**0.5 + 1) / 2
    assert leave_one_out(np.array([x, y]), np.array([z])) == pytest.approx([expected] * 2 + [None])
    assert len(placebo_cosines(np.array([x]), np.array([y]))) == 0
    # With x and z against y, the axis is ((x + z) / sqrt 2 - y) / sqrt 2.
    assert placebo_cosines(np.array([x, y]), np.array([z])) == pytest.approx((0.5 - 2**0.5) / 2)


def test_pairs_are_scored_by_sign():
    positive, negative = np.array([[1.0, 1], [-1, 3]]), np.array([[-1.0, 1], [-3, 1]])
    scores = score_pairs(np.array([1.0, 0]), positive, negative)
    assert (scores.accuracy, scores.ordered) == (0.75, 1)
    assert scores.random_mean == pytest.approx(0.5, abs=0.04)
    assert scores.random_ordered == pytest.approx(0.5, abs=0.04)
    assert scores.ordered_interval == pytest.approx(binomtest(2, 2).proportion_ci())


def test_an_accuracys_interval_counts_pairs_not_sentences():
    positive = np.array([[1.0, 1]] * 9 + [[-1, 1]] * 3)
    scores = score_pairs(np.array([1.0, 0]), positive, -positive)
    assert scores.accuracy_interval == pytest.approx(binomtest(9, 12).proportion_ci())


def test_unrelated_words_are_stable_and_agree_by_chance():
    words = np.eye(10)
    # One pole of five unrelated words loses one, and the other pole stays.
    assert chance_stability(words[:5], words[5:]) == pytest.approx((0.8**0.5 + 1) / 2)
    assert chance_agreement(words, words, 5) == pytest.approx(1)
    assert chance_agreement(np.eye(20)[:10], np.eye(20)[10:], 5) == 0
    assert chance_stability(words[:1], words[1:2]) is None


@pytest.mark.parametrize("seeds", DEFAULT.meaning.axes, ids=lambda seeds: seeds.name)
def test_each_axis_has_sixty_pairs_without_its_seeds(seeds):
    sentences = [sentence for pair in shipped_pairs(seeds.name, profile("en")) for sentence in pair]
    assert len(set(sentences)) == 120
    assert not occurrences(" ".join(sentences), [*seeds.positive.words, *seeds.negative.words])


def test_the_baselines_have_the_right_signs():
    chunks = ["He was a happy man.", "She hated it.", "Rain."]
    assert np.sign(tfidf_scores(chunks, DEFAULT.meaning.axes[:1])).tolist() == [[1, -1, 0]]
    assert np.sign(vader_scores(chunks)).tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("text", "gender"),
    [
        ('He rose. "No," she said.', "female"),
        ('Then Thomas: "No." It rained.', "male"),
        ('It rained. "No." It stopped.', "unknown"),
    ],
)
def test_the_window_takes_the_nearest_clue(text, gender):
    start = text.index("No")
    assert window_gender(text, Span(start, start + 3), len(text), profile("en")) == gender


@pytest.mark.parametrize("language", PROFILES.values(), ids=PROFILES)
def test_every_language_has_the_same_axes_and_categories(language):
    own, usual = language.meaning, DEFAULT.meaning
    assert [seeds.name for seeds in own.axes] == [seeds.name for seeds in usual.axes]
    assert list(own.examples) == list(usual.examples)
    for seeds in own.axes:
        sentences = " ".join(map(" ".join, shipped_pairs(seeds.name, language)))
        assert sentences
        assert not occurrences(sentences, [*seeds.positive.words, *seeds.negative.words])
