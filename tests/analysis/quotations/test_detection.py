import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.document.spans import Span
from analysis.languages import english
from analysis.quotations.detection import find_turns

MARKS = [
    ('"', '"'),
    ("“", "”"),
    ("'", "'"),
    ("‘", "’"),
    ("`", "'"),
    ("«", "»"),
    ("« ", " »"),
    ("«\u00a0", "\u00a0»"),
    ("«\u202f", "\u202f»"),
]


def speech(text):
    """Each turn's words, with a bar between its stretches."""
    return [
        "|".join(" ".join(text[start:end].split()) for start, end in turn.stretches)
        for turn in find_turns(text, Span(0, len(text)), english.PROFILE)
        if turn.kind == "speech"
    ]


def typeset(story, marks):
    return story.replace("<", marks[0]).replace(">", marks[1])


@pytest.mark.parametrize("marks", MARKS)
@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("<Come in.>", ["Come in."]),
        ("<Come in,> said Ada, <and sit.>\n\n<No.>", ["Come in,|and sit.", "No."]),
        ("<Go,> said Ada. She rose. <Go now.>", ["Go,|Go now."]),
        ("<Go,> said Ada. <Never,> said Tom.", ["Go,", "Never,"]),
        ("<Go,> said Ada, and Tom replied, <Never.>", ["Go,", "Never."]),
        ("<Go,> said Ada. Then she added, <Please.>", ["Go,|Please."]),
        ("<We sailed.\n\n<We sank.>\n\n<How sad!>", ["We sailed.|We sank.", "How sad!"]),
        ("<We sailed.\n\nIt blew.\n\nWe sank.>", ["We sailed.|It blew.|We sank."]),
        ("<We sailed.\n\nRain fell.\n\n<Tea?> said Tom.", ["We sailed.", "Tea?"]),
        ("<We sailed, said Ada.\n\nRain fell.", ["We sailed,"]),
        ("<Hush!> she said. He was reading <The Salt Road> again.", ["Hush!"]),
        ("<Hush!> she said.\n\nHis so-called <system> had failed.", ["Hush!"]),
        ("The letter ran thus:\n\n<Dear Ada, I sail today.>\n\n<Oh!> said she.", ["Oh!"]),
        ("<I sail today,> he wrote, <for Leith.>\n\n<Oh!> said she.", ["Oh!"]),
        ("She shut the letter and said:\n\n<Dear me, he has gone.>", ["Dear me, he has gone."]),
    ],
)
def test_every_style_of_marks_reads_alike(story, expected, marks):
    assert speech(typeset(story, marks)) == expected


@pytest.mark.parametrize(
    "story",
    [
        '"I hope," said Tom, when Ada returned, "that all is well."',
        '"They are in the ditch!" said Tom. "Follow!" So saying, he ran.',
        '"Where?" sobbed Ada. "Oh, where?" Before Tom could answer, it fell.',
    ],
)
def test_a_verb_of_speech_that_is_no_tag_does_not_end_the_turn(story):
    assert len(speech(story)) == 1


@pytest.mark.parametrize(("opener", "apostrophe"), ["''", "‘’", "`'"])
@pytest.mark.parametrize(
    "words",
    [
        "I don't know.",
        "'Tis late, and 'twas late before.",
        "I'm goin' home to feed 'em.",
        "The boys' boots are wet.",
        "He said 'e was comin' at five o'clock.",
    ],
)
def test_apostrophes_neither_open_nor_close(words, opener, apostrophe):
    story = f"'Twas the girls' day.\n\n<{words}> said Tom, shakin' his head."
    story = typeset(story.replace("'", apostrophe), (opener, apostrophe))
    assert speech(story) == [words.replace("'", apostrophe)]


@pytest.mark.parametrize(
    "story",
    [
        "\"He cried, 'Stop!' and fell.\"",
        "'He cried, \"Stop!\" and fell.'",
        "“He cried, “Stop!” and fell.”",
        "‘He cried, ‘Stop!’ and fell.’",
        "‘He cried, Stop!’ and fell.’",
    ],
)
def test_a_nested_quotation_belongs_to_the_outer_one(story):
    assert speech(story) == [story[1:-1]]


@pytest.mark.parametrize("dash", ["—", "— ", "-- ", "–\u00a0"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Is it far?", "Is it far?"),
        ("Not far, said Ada.", "Not far,"),
        ("Not far, Mr. Quill said. Walk on.", "Not far,|Walk on."),
        ("If you like, said Ada, turning away, we can ride.", "If you like,|we can ride."),
        ("Well, tell Ada.", "Well, tell Ada."),
    ],
)
def test_dash_dialogue_leaves_out_its_tags(dash, line, expected):
    assert speech(f"The road bent.\n\n{dash}{line}\n\nRain fell.") == [expected]


def test_guillemets_may_enclose_a_conversation_in_dashes():
    story = "« Come, said Tom, it is late.\n\n— No.\n\n— A pity. »\n\nHe left."
    assert speech(story) == ["Come,|it is late.", "No.", "A pity."]


def test_an_unclosed_mark_does_not_swallow_the_chapter():
    story = '"We sailed.\n\n' + "Rain fell all day.\n\n" * 30 + 'The gap was 3" wide.'
    assert speech(story) == ["We sailed."]


def test_a_chapter_may_open_without_its_first_mark():
    assert speech('Come in," said Ada.\n\n"No."') == ["Come in,", "No."]


def test_chapters_may_switch_style():
    chapters = [typeset("<Is it far?>\n\n" * 10, marks) for marks in [*MARKS, ("—", "")]]
    assert speech("".join(chapters)) == ["Is it far?"] * 10 * len(chapters)


def test_a_letter_closed_at_every_paragraph_ends_at_its_signature():
    news = "The harvest is in, and the roof is mended at last. " * 6
    story = (
        f'She opened the letter.\n\n"My dear Ada,"\n\n"{news}"\n\n"{news} Yours ever, Tom."\n\n'
        '"He never could spell."'
    )
    assert speech(story) == ["He never could spell."]


@pytest.mark.parametrize(
    "story",
    [
        '"The roof is mended," wrote Ada, "and we are dry."',
        'He sent her a note in pencil: "I sail today."',
        'The post came.\n\n"Leith,"\n\n"Dear Ada,"\n\n"I sail today."\n\n"Yours ever, Tom."',
        'She found a letter.\n\n"I sail today."\n\nThis letter was burnt.',
    ],
)
def test_writing_is_not_speech(story):
    assert speech(f'{story}\n\n"Oh!" said she.') == ["Oh!"]


@pytest.mark.parametrize(
    ("lead", "is_speech"),
    [
        ("The colonel was delighted.", False),
        ("The colonel said little. He was delighted.", False),
        ("The colonel said:", True),
        ('"Poor Tom!" said the colonel.', True),
    ],
)
def test_speech_reported_in_the_third_person_is_narration(lead, is_speech):
    report = "He had never seen such a garden, and he was sure that it would be the envy of the "
    assert (report in "".join(speech(f'{lead} "{report}whole county by June."'))) == is_speech


def test_only_the_body_is_read():
    text = '"Front matter."\n\n"Come in."\n\n"Back matter."'
    (turn,) = find_turns(text, Span(17, 27), english.PROFILE)
    assert text[slice(*turn.span)] == "Come in."


SENTENCES = st.lists(
    st.sampled_from(["we", "can't", "sail", "goin'", "home", "the", "boys'", "boat", "café"]),
    min_size=1,
    max_size=25,
).map(lambda words: " ".join(words).capitalize() + " now.")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(SENTENCES, SENTENCES), min_size=2, max_size=5),
    st.sampled_from(MARKS),
    st.integers(50, 80),
    st.sampled_from(["\n", "\r\n"]),
)
def test_wrapped_dialogue_is_recovered_exactly(turns, marks, width, newline):
    lines = (textwrap.fill(f"<{first}> said Ada. <{second}>", width) for first, second in turns)
    story = typeset("\n\n".join(lines), marks).replace("\n", newline)
    assert speech(story) == ["|".join(turn) for turn in turns]


@settings(derandomize=True, deadline=None, max_examples=350)
@given(
    st.lists(
        st.sampled_from([*"\"“”'‘’`«»—,.: \n", "\n\n", "Ada", " said ", "letter", " he wrote"]),
        max_size=60,
    ).map("".join),
    st.integers(0, 5),
)
def test_stretches_are_ordered_trimmed_and_inside_the_body(text, margin):
    body = Span(margin, margin + len(text))
    text = '"' * margin + text + '"' * margin
    stretches = [
        span for turn in find_turns(text, body, english.PROFILE) for span in turn.stretches
    ]
    assert all(first.end <= second.start for first, second in pairwise(stretches))
    for span in stretches:
        words = text[span.start : span.end]
        assert body.covers(span)
        assert words
        assert words == words.strip()
