import random
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.alignment import Alignment
from analysis.document.spans import Span

BEFORE = "The rain had not stopped since the morning of the fair. "
AFTER = " Nobody in the kitchen thought of lighting a lamp that night."


def marked(text):
    """The text without its brackets, and the span that they held."""
    text = BEFORE + text + AFTER
    span = Span(text.index("["), text.index("]") - 1) if "[" in text else None
    return re.sub(r"[\[\]]", "", text), span


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"[Come in,]" said Ann.', "😀 ‘[Come\r\nin,]’ said Ann."),
        ('"[Teh door is open.]"', '"[The door is open!]"'),
        ('"[Not to-day]"', '"[Not today]"'),
        ("\"[He said 'go.']\"", "‘[He said “go.”]’"),
        ('"[Come in,]" said Ann.', '"Go away," said Ann.'),  # rewritten
        ('"[Yes,]" said Tom, and left the room at once. "Yes," said Ann.', '"Yes," said Ann.'),
        ('"Yes," said Tom, and left the room at once. "[Yes,]" said Ann.', '"Yes," said Tom.'),
        ('"[...]"', '"..."'),  # no words to know it by
    ],
)
def test_a_passage_is_found_or_given_up(old, new):
    (old, span), (new, expected) = marked(old), marked(new)
    assert Alignment(old, new).place(span) == expected


def test_texts_without_words():
    assert Alignment("", "…").shared == 0


def paragraph(rng):
    def words(count):
        return " ".join(
            "".join(rng.choices("aeiolnrst", k=rng.randint(2, 6))) for _ in range(count)
        )

    speech = rng.choice(["Yes,", "No,", "I do not know,", words(rng.randint(2, 15)) + ","])
    return speech, f"said {rng.choice(['Tom', 'Ann'])}. {words(rng.randint(3, 20))}."


def typeset(paragraphs, marks, width):
    text, spans = "", {}
    for key, (speech, tag) in paragraphs:
        spans[key] = Span(len(text) + 1, len(text) + 1 + len(speech))
        text += textwrap.fill(f"{marks[0]}{speech}{marks[1]} {tag}", width) + "\n\n"
    return text, spans


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.05, 0.3]))
def test_no_label_lands_on_another_passage(seed, rate):
    rng = random.Random(seed)
    old = [(key, paragraph(rng)) for key in range(60)]
    new = []
    for key, (speech, tag) in old:
        if rng.random() < rate:
            new.append((None, paragraph(rng)))
        printed = speech.replace("e", "c", 1) if rng.random() < rate else speech
        if rng.random() >= rate:
            new.append((key, (printed, tag)))
    (before, olds), (after, news) = typeset(old, '""', 70), typeset(new, "‘’", 45)
    alignment = Alignment(before, after)
    places = {key: alignment.place(span) for key, span in olds.items()}
    assert all(place == news.get(key) for key, place in places.items() if place)
    assert all(places.values()) if rate == 0 else any(places.values())
