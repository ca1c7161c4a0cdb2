import re
from dataclasses import replace

import pytest

from analysis.characters.cast import find_cast
from analysis.document.characters import Constraints
from analysis.document.characters import KnownCharacter as Known
from analysis.document.spans import Span
from analysis.languages import profile
from analysis.learning.weights import Models
from analysis.mentions.usage import read_usage
from analysis.readers.document import Section
from analysis.speakers.works import attribute_works
from tests.analysis.characters.stories import read

OWN = "[I] walked to the mill, and the rain followed [me] all the way, as [I] had feared.\n" * 4
MOI = "Ce matin [je] marchais vers le moulin, et la pluie [me] suivait partout.\n" * 4
THIRD = "The fog lay on the river, and [Mr. Hale] walked through it to his chambers.\n" * 12


def talk(narrator, other):
    return f'"Come, [{narrator}]," said [{other}].\n"Yes," [I] said.\n' * 4 + OWN


def book(story, language="en"):
    """The evidence, the turns, and a section from each line that opens a chapter or a letter."""
    evidence, turns = read(story)
    evidence = replace(evidence, words=replace(evidence.words, language=profile(language)))
    text = evidence.words.text
    titles = list(re.finditer(r"^(?:Chapter|Letter|Lettre) [IVX]+\b.*", text, re.MULTILINE))
    ends = [*(title.start() for title in titles[1:]), len(text)]
    sections = [
        Section(title[0], Span(title.start(), end))
        for title, end in zip(titles, ends, strict=False)
    ]
    return evidence, turns, sections


def cast_of(story, language="en", known=(), **labels):
    evidence, turns, sections = book(story, language)
    return find_cast(read_usage(evidence, turns), Constraints(known, **labels), sections)


def told(story, *arguments, **labels):
    """Each narration's narrator, and after ">" its recipient."""
    cast = cast_of(story, *arguments, **labels)
    names = {None: ""} | {at: one.name for at, one in enumerate(cast.characters)}
    return [f"{names[one.narrator]}>{names[one.recipient]}".rstrip(">") for one in cast.narrations]


def at(story, words):
    return read(story)[0].words.text.index(words)


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("_Dr. Grey's Diary._", "Dr. Grey"),
        ("ADA GREY'S JOURNAL--continued", "Ada Grey"),
        ("Chapter II. The Narrative of Ada Grey", "Ada Grey"),
        ("The Story Continued by Ada Grey, of Bath", "Ada Grey"),
        ("Contributed by MISS GREY; niece of the late SIR HUGH", "Miss Grey"),
        ("Extracted from the Journal of Ada Grey", "Ada Grey"),
        ("Chapter II. Ada Grey's Full Statement of the Case", "Ada Grey"),
        ("Letter, Ada Grey, Bath, to the Rev. Mr. Hale.", "Ada Grey>Mr. Hale"),
        ("Letter II. MISS ADA GREY, TO MR. HALE Bath, May 2.", "Miss Ada Grey>Mr. Hale"),
        ("A Letter from [Ada Grey]\nDear Tom,", "Ada Grey>Tom"),
    ],
)
def test_a_heading_names_the_writer(heading, expected):
    story = f"Chapter I\nNed Lamb's Diary\n{OWN}{heading}\n{OWN}"
    assert told(story) == ["Ned Lamb", expected]


@pytest.mark.parametrize(
    "line",
    [
        "Chapter II. [Ada]'s Letter",
        "Chapter II. [Ada]'s Story",
        "Chapter II. [Ada]",
        "Chapter II. [Ada] to the Rescue",
        "[Ada]'s diary, she told [me], was lost.",
        "The letter from [Ada], which lay open, was for [Tom].",
        "It was the diary of [Tom].",
        "She thought of [Tom]'s journal.",
        "Then she gave [Ada] to [Tom].",
    ],
)
def test_a_title_or_a_sentence_about_somebody_changes_nothing(line):
    story = f"Chapter I\n{talk('Ned', 'Ada')}{line}\n{talk('Ned', 'Ada')}Chapter III\n{OWN}"
    assert told(story) == ["Ned"]


def test_chapters_that_are_named_after_their_narrators():
    story = f"Chapter I. [Ada]\n{OWN}Chapter II. [Ned]\n{OWN}Chapter III. [Ada]\n{OWN}"
    assert told(story) == ["Ada", "Ned", "Ada"]


def test_a_letter_in_continuation_has_the_same_recipient():
    story = (
        f"Letter I. Ada to Tom\n{OWN}Letter II. Ned to Ada\n{OWN}"
        f"Letter III. Ada, in continuation\n{OWN}Letter IV. The same to the same\n{OWN}"
    )
    assert told(story) == ["Ada>Tom", "Ned>Ada", "Ada>Tom"]


def test_letters_with_only_salutations_and_signatures():
    story = (
        f"Bath, May 2.\nDear Tom,\n{OWN}Ever yours,\nAda Grey\nP.S. It rains on [me] still.\n"
        f"Bath, May 9.\nMy dear Ned:\n{OWN}A. G.\n"
        f"Dear Ada,\n{OWN}Your loving brother, Ned\n"
    )
    assert told(story) == ["Ada Grey>Tom", "Ada Grey>Ned", "Ned>Ada Grey"]


def test_french_headings_and_signatures():
    story = (
        f"Lettre I. La Marquise de Préval au Vicomte de Valbert\n{MOI}"
        f"Lettre II. Cécile Durand à son amie Sophie\n{MOI}Lettre III. La même à la même\n{MOI}"
        f"Journal d'Henri Morel\n{MOI}Ma chère Sophie,\n{MOI}Ton ami dévoué,\nPaul Vidal\n" * 2
    )
    expected = ["Marquise de Préval>Vicomte de Valbert", "Cécile Durand>Sophie", "Henri Morel"]
    assert told(story, "fr")[:4] == [*expected, "Paul Vidal>Sophie"]


FRAMED = (
    f"Chapter I\n{talk('Mr. Lamb', 'Mrs. Hale')}"
    f"When [I] was young, she began, [my father] kept the mill.\n{talk('Mrs. Hale', 'Tom')}"
    f"Chapter II\n{talk('Mrs. Hale', 'Tom')}* * *\n{talk('Mr. Lamb', 'Mrs. Hale')}"
)


def test_a_frame_narrator_lets_another_go_on_in_mid_chapter():
    assert told(FRAMED) == ["Mr. Lamb", "Mrs. Hale", "Mr. Lamb"]
    spans = [one.span for one in cast_of(FRAMED).narrations]
    assert [span.start for span in spans] == [0, at(FRAMED, "When I"), at(FRAMED, "* * *")]
    assert [span.end for span in spans[:-1]] == [span.start for span in spans[1:]]


def test_said_i_is_the_narrator_of_its_place_and_follows_a_label():
    evidence, turns, sections = book(FRAMED)
    models = Models.shipped(profile("en"))

    def answerers(constraints):
        return attribute_works(evidence, turns, constraints, models, sections).speaker_names()[1::8]

    assert answerers(Constraints()) == ["Mr. Lamb", "Mrs. Hale", "Mrs. Hale", "Mr. Lamb"]
    labelled = Constraints((Known(7, "Zed"),), narrators={at(FRAMED, "Chapter II"): 7})
    assert answerers(labelled) == ["Mr. Lamb", "Mrs. Hale", "Zed", "Mr. Lamb"]


def test_you_in_a_letter_is_its_recipient():
    evidence, turns, sections = book(f"Letter I. Ada to Tom\n{OWN}[I] miss [you]")
    found = attribute_works(evidence, turns, Constraints(), Models.shipped(profile("en")), sections)
    assert [found.characters[who].name for who in found.referents[-2:]] == ["Ada", "Tom"]


def test_each_narrator_has_their_own_father():
    day = '"Go," said [my father].\n' + OWN
    story = f"Ada Grey's Diary\n{day}{OWN}Ned Lamb's Diary\n{day}"
    fathers = {"my father", "my father (Ned Lamb)"}
    assert {one.name for one in cast_of(story).characters} == {"Ada Grey", "Ned Lamb", *fathers}
    known = (Known(1, "Hugh Lamb", found_as=("my father (Ned Lamb)",)),)
    assert [
        one.found_as for one in cast_of(story, known=known).characters if "father" in str(one)
    ] == [
        ("my father (Ned Lamb)",),
        ("my father",),
    ]


def test_nobody_narrates_chapters_in_the_third_person():
    story = f"Chapter I\n{THIRD * 3}Chapter II\n{talk('Ada', 'Tom')}Chapter III\n{THIRD * 3}"
    assert told(story) == ["", "Ada", ""]


def test_an_i_that_tells_of_the_other_narrator_is_unnamed():
    friend = '"Read it," said [Ada].\n"Gladly," [I] said.\n[Ada] smiled at [me].\n' * 3
    assert told(f"Chapter I\n{friend}Chapter II\n{talk('Ada', 'Tom')}") == ["Narrator", "Ada"]


def test_a_story_that_a_letter_announces_is_not_the_letter_writers():
    letter = f"Dear Tom,\n{OWN}[I] give it in his own words.\nYours,\nAda Grey\n"
    story = f"Letter I\n{letter}Chapter I\n{OWN}Chapter II\n{OWN}Letter II\n{letter}"
    assert told(story) == ["Ada Grey>Tom", "Narrator", "Ada Grey>Tom"]


def test_an_introduction_whose_company_never_returns_has_an_i_of_its_own():
    frame = '"Listen," said [Mr. Hale].\n"Gladly," [I] said.\n' * 8 + "He began to read.\n"
    story = f"{frame}Chapter I\n" + ('"Go," said [Ada].\n"Yes," [I] said.\n' + OWN) * 8
    assert told(story) == ["Narrator", "Narrator (2)"]


def test_a_narrator_with_two_names_is_one():
    story = f"Chapter I\n{talk('Davy', 'Ada') * 2}Chapter II\n{talk('Trot', 'Tom') * 2}"
    assert len(told(story)) == 1


def test_a_short_letter_in_a_story_makes_no_narrator():
    story = f"{THIRD * 6}Dear Tom,\n[I] am well, and [I] miss [you].\nYours,\nAda Grey\n{THIRD * 6}"
    assert told(story) == [""]


ZED, ZOE = Known(7, "Zed"), Known(8, "Zoe")
SECOND, BACK = at(FRAMED, "Chapter II"), at(FRAMED, "* * *")


@pytest.mark.parametrize(
    ("known", "labels", "expected"),
    [
        # It holds until the next change that the model finds, or the next label.
        ((ZED,), {"narrators": {SECOND: 7}}, ["Mr. Lamb", "Mrs. Hale", "Zed", "Mr. Lamb"]),
        ((ZED,), {"narrators": {0: 7, 99: None}}, ["Zed", "", "Mrs. Hale", "Mr. Lamb"]),
        ((ZED,), {"recipients": {0: 7}}, ["Mr. Lamb>Zed", "Mrs. Hale", "Mr. Lamb"]),
        # A label on the whole book holds wherever no other does.
        ((replace(ZED, is_narrator=True),), {}, ["Zed"]),
        ((replace(ZED, is_narrator=True), ZOE), {"narrators": {SECOND: 8}}, ["Zed", "Zoe", "Zed"]),
        ((ZOE,), {"narrators": {BACK: 8}, "has_no_narrator": True}, ["", "Zoe"]),
        # A label in another work does not reach this one.
        ((ZED,), {"narrators": {10**6: 7}}, ["Mr. Lamb", "Mrs. Hale", "Mr. Lamb"]),
    ],
)
def test_labels_lie_over_what_is_detected(known, labels, expected):
    assert told(FRAMED, known=known, **labels) == expected


def test_one_speaker_label_does_not_give_a_narrators_part_to_another():
    known = (Known(7, "Mr. Lamb", found_as=("Mr. Lamb",)),)
    assert told(FRAMED, known=known, speakers={9: 7}) == told(FRAMED)


def test_the_innermost_teller_is_i_but_is_no_narrator():
    story = f"{talk('Ned', 'Ada')}Once [I] sailed. Then [I] sank. So [I] swam.\n{OWN}"
    once, then, so, end = (at(story, word) for word in ("Once", "Then", "So", "swam"))
    labels = {"known": (ZED, ZOE), "tellers": {Span(once, end): 7, Span(then, so): 8}}
    assert told(story, **labels) == ["Ned", "Zed", "Zoe", "Zed", "Ned"]
    assert [one.name for one in cast_of(story, **labels).characters if one.is_narrator] == ["Ned"]


def test_a_name_that_is_given_in_reply_or_in_pity_is_not_the_narrators():
    news = '"Who?" [I] said.\n"[Flynn]."\n"Is he dead?" [I] said.\n'
    pity = '"Ah, poor [Flynn]!" said [Ada].\n"Yes," said [Tom].\n' * 4
    assert told(OWN + news + OWN + pity) == ["Narrator"]
