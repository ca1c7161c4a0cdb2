import numpy as np
import pytest

from analysis.document.evidence import Evidence
from analysis.document.token_states import STATE_SIZE, TokenStates, quantised
from tests.analysis.characters.stories import read

STORY = """[Cora] walked home, and slept.
"Go, [Tom]," said [Ada].
[He] went.
"""


@pytest.fixture(scope="module")
def story():
    evidence, _ = read(STORY * 5)
    vectors = np.random.default_rng(0).normal(size=(len(evidence.words), STATE_SIZE))
    return evidence, vectors, TokenStates.of(evidence.words, evidence.mentions, quantised(vectors))


def test_a_clause_ends_with_its_punctuation_or_its_paragraph(story):
    evidence, _, states = story
    opening = [evidence.words.forms[word] for word in states.clause_starts[:7]]
    assert opening == ["Cora", "and", '"', "Go", "Tom", "said", "He"]


def test_only_key_words_keep_their_vectors(story):
    evidence, vectors, states = story
    heads, other = evidence.mentions.heads, evidence.words.forms.index("slept")
    np.testing.assert_allclose(states.at(heads), vectors[heads], atol=0.36)
    assert not states.at(np.array([other])).any()


def test_any_span_sums_the_means_of_its_words_clauses(story):
    _, vectors, states = story
    clauses = np.split(vectors, states.clause_starts[1:])
    means = np.concatenate([np.tile(one.mean(axis=0), (len(one), 1)) for one in clauses])
    starts, ends = np.sort(np.random.default_rng(1).integers(len(vectors) + 1, size=(2, 50)), 0)
    expected = [means[start:end].sum(axis=0) for start, end in zip(starts, ends, strict=True)]
    assert (abs(states.sums(starts, ends) - expected) <= 0.19 * (ends - starts)[:, None]).all()


def test_a_part_of_the_book_has_the_same_vectors(story):
    _, vectors, states = story
    for first, end in np.sort(np.random.default_rng(2).choice(len(vectors), (20, 2))).tolist():
        part, own = states.within(range(first, end + 1)), np.arange(end + 1 - first)
        np.testing.assert_array_equal(part.at(own), states.at(own + first))
        np.testing.assert_allclose(
            part.sums(own, own + 1), states.sums(own + first, own + first + 1)
        )


def test_evidence_that_was_stored_without_states_still_opens(story):
    evidence, *_ = story
    arrays = {name: one for name, one in evidence.to_arrays().items() if "states" not in name}
    opened = Evidence.from_arrays(evidence.words.text, arrays, evidence.words.language)
    assert opened.words.forms == evidence.words.forms
    assert not opened.states.sums(np.array([0]), np.array([9])).any()
