from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from safetensors.numpy import load, save

from analysis.document.evidence import Evidence
from analysis.document.mentions import FORMS, TYPES
from analysis.languages import profile
from analysis.mentions import rules
from analysis.syntax import pipeline

STORY = (
    "Mrs. Grey drove to London. Her sister opened the door of the house.\n\n"
    '"You are late," said the Hedgehog. The Hedgehog frowned.'
)
PIECES = [
    *('"', "“", "”", "'", "\n\n", "\r\n", ".", ",", "?", "--", "_", "😀", "\x07", "é"),
    *(" said ", " Ada ", " Mr. Grey ", " she ", " I ", " the cook ", " yes ", " London "),
]


@pytest.fixture(scope="module")
def story(read):
    return read(STORY)


@pytest.mark.parametrize(
    ("text", "kind", "form"),
    [
        ("Mrs. Grey", "PER", "name"),
        ("London", "GPE", "name"),
        ("Her sister", "PER", "noun"),
        ("Her", "PER", "pronoun"),  # nested in the one above
        ("the house", "FAC", "noun"),
        ("The Hedgehog", "PER", "noun"),  # because it speaks elsewhere
    ],
)
def test_mentions_have_their_type_and_form(story, text, kind, form):
    index, mentions = story.mentions.index(text), story.evidence.mentions
    assert (TYPES[mentions.types[index]], FORMS[mentions.forms[index]]) == (kind, form)


def test_what_happens_is_an_event(story):
    events = {story.evidence.words.forms[word] for word in story.evidence.events}
    assert {"drove", "opened"} <= events
    assert "are" not in events


def test_a_pronoun_links_to_its_antecedent(story):
    antecedent = story.evidence.links.antecedents[story.mentions.index("Her"), 0]
    assert story.mentions[antecedent] == "Mrs. Grey"


def test_evidence_survives_storage(story):
    arrays = story.evidence.to_arrays()
    again = Evidence.from_arrays(STORY, load(save(arrays)), profile("en"))
    assert again.words.lemmas == story.evidence.words.lemmas
    assert all(np.array_equal(array, again.to_arrays()[name]) for name, array in arrays.items())


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces) + " x"))
@example("It rained on the moor all day.")
@example('"Yes."')
@example('"Yes," said')
@example("___ _")
def test_any_text_gives_nested_mentions_and_a_guess_for_each_turn(read, text):
    reading = read(text)
    spans = reading.evidence.mention_spans()
    assert len(set(spans)) == len(spans)
    assert all(not a.overlap(b) or a.covers(b) for a, b in combinations(spans, 2))
    attribution = reading.attribute()
    assert len(attribution.referents) == len(spans)
    ranks = sorted(prediction.review_rank for prediction in attribution.predictions)
    assert ranks == list(range(1, len(reading.turns) + 1))


def test_evidence_does_not_depend_on_how_the_book_is_cut_up(read, monkeypatch):
    text = "\n\n".join([STORY] * 4)
    whole = read(text)
    monkeypatch.setattr(pipeline, "_WORDS_AT_ONCE", 20)
    monkeypatch.setattr(rules, "_MENTIONS_AT_ONCE", 2)
    cut = read(text)
    assert cut.mentions.count("The Hedgehog") == 4
    assert cut.evidence.mention_spans() == whole.evidence.mention_spans()
    assert cut.evidence.moods == pytest.approx(whole.evidence.moods, abs=0.05)
    assert {cut.evidence.words.forms[word] for word in cut.evidence.events} >= {"drove", "opened"}
