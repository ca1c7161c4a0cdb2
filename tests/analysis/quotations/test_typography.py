import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.document.spans import Span
from analysis.languages import profile
from analysis.pipeline import find_speech
from analysis.quotations.typography import standard_marks

STORY = "Ann came in.\n\n“Is it late?” she asked.\n\n“It is,” said Tom. “Go to bed.”\n\n“Never!”"
SPOKEN = [["Is it late?"], ["It is,", "Go to bed."], ["Never!"]]


def spoken(text, language="en"):
    turns = find_speech(text, Span(0, len(text)), profile(language))
    return [[text[start:end] for start, end in turn.stretches] for turn in turns]


@pytest.mark.parametrize(
    "marks", ["»«", "„“", "„”", "””", "»»", "「」", "『』", "›‹", "‹›", "‚‘", "‘'"]
)
def test_each_style_of_marks_gives_the_same_turns(marks):
    assert spoken(STORY.translate(str.maketrans("“”", marks))) == SPOKEN


@pytest.mark.parametrize("wrong", range(8))
def test_one_mark_that_faces_the_wrong_way_loses_no_speech(wrong):
    at = [index for index, letter in enumerate(STORY) if letter in "“”"][wrong]
    assert spoken(STORY[:at] + "“”"[STORY[at] == "“"] + STORY[at + 1 :]) == SPOKEN


@pytest.mark.parametrize(
    "text",
    [
        "{0} Is it late? {0} she asked.\n\n{0} It is, {0} said Tom. {0} Go to bed.\n\n{0} Never!",
        "{0}Is it late? {0}she asked.\n\n{0}It is, {0}said Tom{0}. Go to bed.\n\n{0}Never!",
    ],
)
@pytest.mark.parametrize("dash", ["—", "–", "--", "─", "−"])
def test_dashes_may_set_off_the_tag_too(text, dash):
    assert spoken(text.format(dash)) == SPOKEN


def test_a_dash_inside_speech_is_only_a_pause():
    assert spoken("— I was — well — tired.\n\n— So was I.") == [
        ["I was — well — tired."],
        ["So was I."],
    ]


def test_french_in_reversed_guillemets():
    text = "»Est-il tard ?« demanda Anne.\n\n»Oui, il est tard,« répondit Paul."
    assert spoken(text, "fr") == [["Est-il tard ?"], ["Oui, il est tard,"]]


@pytest.mark.parametrize(
    ("narration", "is_speech"),
    [
        ("A notice on the gate said", False),
        ("She passed a sign that read,", False),
        ("He held up a placard saying", False),
        ("He made a sign to her and said,", True),
        ("The man with the badge said,", True),
    ],
)
def test_what_a_sign_says_is_not_speech(narration, is_speech):
    assert bool(spoken(f"{narration} “Keep out of here.”")) == is_speech


@given(st.text("a A.,\n\"'“”„‘’‚«»‹›「」", max_size=40), st.sampled_from(["en", "fr"]))
def test_only_marks_change_and_no_offset(text, language):
    assert len(standard_marks(text, profile(language))) == len(text)
    # A mark that is made of two characters leaves a space.
    text = re.sub(r"([,'`])\1+", r"\1", text)
    standard = standard_marks(text, profile(language))
    assert [one for one in enumerate(standard) if one[1] in "a A.,\n"] == [
        one for one in enumerate(text) if one[1] in "a A.,\n"
    ]


@pytest.mark.parametrize("marks", [("``", "''"), (",,", "“"), ('"', "''"), ("''", '"')])
def test_a_double_mark_may_be_typed_or_scanned_as_two_characters(marks):
    assert spoken(STORY.translate({ord("“"): marks[0], ord("”"): marks[1]})) == SPOKEN


def test_dashes_may_set_off_an_action():
    assert spoken("— Why? — Ann frowned. — Tell me.\n\n— No.") == [["Why?", "Tell me."], ["No."]]
