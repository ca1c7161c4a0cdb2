"""In each text, ⟦ and ⟧ enclose a skipped span, and ¶ stands for the start of a paragraph."""

import re

import pytest

from analysis.document.masking import count_words, mask
from analysis.document.spans import Span, paragraphs, readable
from analysis.evaluation.quotations import with_curly_single_marks
from analysis.languages import profile
from analysis.pipeline import find_speech

FULL = "It was a long way from the quay to the house of"


def masked(text):
    result = mask(text, [Span(*skip.span()) for skip in re.finditer("(?s)⟦.*?⟧", text)])
    assert len(result) == len(text)
    return result


def as_read(text):
    text = masked(text)
    found = paragraphs(text, Span(0, len(text)))
    return " ¶ ".join(" ".join(readable(text[start:end]).split()) for start, end in found)


def spoken(text):
    turns = find_speech(text := masked(text), Span(0, len(text)), profile("en"))
    return [[readable(text[start:end]) for start, end in turn.stretches] for turn in turns]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the wind that\n\n\n⟦14 THE LIGHT⟧\n\n\ncomes", "the wind that comes"),
        (f"{FULL}\n\n⟦14⟧\n\n⟦THE LIGHT⟧\n\nMargaret.", f"{FULL} Margaret."),
        (f"{FULL} Mr.\n\n⟦14⟧\n\nAshby.", f"{FULL} Mr. Ashby."),
        ('"Go home.\n\n⟦14⟧\n\nI stay."', '"Go home. I stay."'),  # the mark is still open
        ('"Go home.\n\n⟦14⟧\n\n"I stay."', '"Go home. ¶ "I stay."'),
        ("She left.\n\n⟦[Illustration]⟧\n\nHe stayed.", "She left. ¶ He stayed."),
        (
            "The old house\n\n⟦[Illustration]⟧\n\nIt stood.",
            "The old house ¶ It stood.",
        ),  # a heading
        ("Owen⟦1⟧ met ⟦[Pg 4]⟧ Ann ⟦[2]⟧.⟦3⟧\n\nSo.", "Owen met Ann. ¶ So."),
        ("⟦A note⟧\n\nIt began.\n\n⟦Another⟧", "It began."),
        ("Margaret saw Mar-\n\n⟦14⟧\n\ngaret.", "Margaret saw Margaret."),
        ("Jona¬\nthan and Jona\xad\nthan", "Jonathan and Jonathan"),
        ("Mar\xadga\u200bret and Jo\u200dna\u2060than", "Margaret and Jonathan"),
        ("می\u200cخواهم", "می\u200cخواهم"),  # Persian spells with the joiner
        # The book's own words decide: as it has them elsewhere, or else by their halves.
        (
            "A well-known Mar-\ngaret was well-\nknown.\n\nSo.",
            "A well-known Margaret was well-known. ¶ So.",
        ),
        (
            "To-day, to-\nday, the sea wall, a sea-\nwall in-\nstead of Jona-\nthan, Ash-\nby.",
            "To-day, to-day, the sea wall, a sea-wall instead of Jonathan, Ashby.",
        ),
        ("He  went  to  the\n\nold  quay.\n\nSo.", "He went to the old quay. ¶ So."),  # a scan
    ],
)
def test_the_story_reads_on(text, expected):
    assert as_read(text) == expected


def test_a_clean_text_is_unchanged():
    text = 'He was well-\nknown.  So well-known was he\nthat none knew him.\n\n"Go." "No."\n'
    assert mask(text) == text


def test_a_broken_word_counts_once():
    text = masked("Margaret saw Mar-\ngaret⟦1⟧ go.\n\n⟦THE LIGHT⟧")
    assert count_words(text, Span(0, len(text))) == 4


def test_a_speech_is_cut_round_skipped_lines_but_not_inside_a_word():
    text = '"A cask⟦[2]⟧ of\n\n⟦"14"⟧\n\nale for Mar-\n\n⟦15⟧\n\ngaret," said Owen.'
    assert spoken(text) == [["A cask of", "ale for Margaret,"]]


STORY = """Ann came down to the quay, where Tom was at work.
"Is the tide right?" asked Ann.
"It will be by noon," said Tom. "Sit down."
"I won't."
"Then listen. It's a long tale, and the boys' part is the longest.
"The second half is worse," he went on, "as you'll hear."
She sat down. The wind rose.
"Tell it," she said."""


@pytest.mark.parametrize("marks", [str, with_curly_single_marks])
@pytest.mark.parametrize("joint", [" ", "  "])
def test_a_story_on_one_line_keeps_its_turns(marks, joint):
    text = marks(STORY.replace("\n", "\n\n"))
    flat = text.replace("\n\n", joint)
    assert as_read(flat) == as_read(text)
    assert spoken(flat) == spoken(text)
    assert len(spoken(flat)) == 5


def test_wrapped_lines_with_nothing_between_paragraphs():
    lines = """Ann came down to the quay at dusk, and
there she found Tom at work on the boat.
He did not look up.
"Is the tide right for us, or must we
wait?" she asked him, and sat down by
Tom's side.
"It will be right by noon, if the wind
holds," said Tom."""
    assert [one.split()[0] for one in as_read(lines).split("¶")] == ["Ann", '"Is', '"It']
