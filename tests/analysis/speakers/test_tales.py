from itertools import pairwise

import pytest

from analysis.corpora.pdnc import GoldQuotation, Novel
from analysis.document.characters import KnownCharacter
from analysis.document.spans import Span
from analysis.evaluation.retelling import retell
from analysis.evaluation.speakers import score_speakers
from analysis.languages import profile
from analysis.pipeline import find_speech

FRAMED = """Mrs. Hale put down her sewing, and Captain Reed filled his pipe.

"Tell us about the wreck," said Mrs. Hale.

"It was in the autumn," said Captain Reed, "and I was mate of a collier. We lay three days off the
bar in a fog, and on the fourth I went ashore to look for a pilot.

"'Will you take us in?' I asked.

"'Not for any money,' said Jonas Pike. 'The buoys are gone.'

"'Then I shall do it myself,' said I, and I walked back to the boat."

CHAPTER II

"We struck at noon, and by nightfall I was sitting on the beach among the coal. A woman came down
from the dunes with a lantern. She was old, and she looked at me for a long time.

"'Are you the master?' she asked.

"'I am the fool who steered,' I said.

"'Then come and be dried,' she said, and I followed her up the hill."

Mrs. Hale took a letter from her basket. It ran as follows:

"Dear Mrs. Hale,

"I have sold my boat, and I shall not go to sea again.

"Yours faithfully,

"JONAS PIKE."

"So he has given up at last," said Captain Reed.
"""
REED, PIKE, HALE = "Captain Reed", "Jonas Pike", "Mrs. Hale"


@pytest.fixture(scope="module")
def story(read):
    return read(FRAMED)


@pytest.fixture(scope="module")
def found(story):
    return story.attribute()


def turn_at(story, words):
    offset = FRAMED.index(words)
    return next(at for at, turn in enumerate(story.turns) if turn.span.start == offset)


def name(found, who):
    return None if who is None else found.characters[who].name


def test_the_people_in_a_tale_speak_and_its_i_is_the_teller(story, found):
    depths = [turn.depth for turn in story.turns]
    assert list(zip(depths, found.speaker_names(), strict=True)) == [
        *[(0, HALE), (0, REED), (1, REED), (1, PIKE), (1, REED)],
        *[(0, REED), (1, "the woman"), (1, REED), (1, "the woman")],
        *[(0, PIKE), (0, REED)],
    ]
    assert all(one.key is None and not one.is_narrator for one in found.characters)


@pytest.mark.parametrize(
    ("words", "meant"), [("I was mate", REED), ("I followed", REED), ("I have sold", PIKE)]
)
def test_i_is_the_teller_of_a_tale_and_the_writer_of_a_letter(story, found, words, meant):
    start = FRAMED.index(words)
    mention = story.evidence.mention_spans().index(Span(start, start + 1))
    assert name(found, found.referents[mention]) == meant


def test_tales_and_letters_are_narrations(story, found):
    assert all(first.span.end == second.span.start for first, second in pairwise(found.narrations))
    told = [one for one in found.narrations if one.narrator is not None]
    assert [one.span for one in told] == [one.span for one in story.turns if one.kind != "speech"]
    assert [name(found, one.narrator) for one in told] == [REED, REED, PIKE]
    assert name(found, told[-1].recipient) == HALE


def test_one_review_order_covers_every_depth(story, found):
    ranks = sorted(one.review_rank for one in found.predictions)
    assert ranks == list(range(1, len(story.turns) + 1))


def test_a_label_on_a_tale_names_its_i_and_the_teller_of_its_sequel(story):
    labels = {turn_at(story, "It was in the autumn"): 7}
    speakers = story.attribute(KnownCharacter(7, "Silas Webb"), speakers=labels).speaker_names()
    for words in ("Will you take", "We struck", "I am the fool"):
        assert speakers[turn_at(story, words)] == "Silas Webb"
    assert speakers[turn_at(story, "Not for any money")] == PIKE


@pytest.mark.parametrize("words", ["Are you the master", "Dear Mrs. Hale"])
def test_a_label_holds_on_an_inner_turn_and_on_a_letter(story, words):
    turn = turn_at(story, words)
    labelled = story.attribute(KnownCharacter(7, "Widow Crane"), speakers={turn: 7})
    predicted = labelled.predictions[turn]
    assert (labelled.characters[predicted.speaker].key, predicted.review_rank) == (7, None)


def test_a_retold_novel_is_scored_by_the_speech_inside_its_tale():
    story = "I went down to the mill, and the miller was waiting at his door. " * 4
    text = f'{story}\n\n"Who is there?" said he.\n\n"Nobody," I said.\n'
    quotations = tuple(
        GoldQuotation(
            (Span(text.index(words), text.index(words) + len(words)),), who, (), "implicit"
        )
        for words, who in (("Who is there?", "Miller"), ("Nobody,", "Guest"))
    )
    retold = retell(Novel("Mill", text, quotations, ()), Span(0, len(text)))
    assert [retold.text[slice(*one.stretches[0])] for one in retold.quotations] == [
        "Who is there?",
        "Nobody,",
    ]
    turns = find_speech(retold.text, Span(0, len(retold.text)), profile("en"))
    assert score_speakers(retold, turns, ["a", "b", "a"]).right.all()
    assert not score_speakers(retold, turns, ["a", "a", "a"]).right.all()


RAIN = "It rained on the moor, and the wind blew hard from the east all day. " * 4
PLUIE = "La pluie tomba sur la lande et le vent souffla. " * 6


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f'"{RAIN}\n\n"\'Stop!\'\n\n"\'Why?\'\n\n"It froze."', "en"),
        (f'"{RAIN * 9}"', "en"),
        ('The letter ran thus:\n\n"Dear Sir, it rains."', "en"),
        (f"« {PLUIE}\n\n« — Ouvrez, dit-il.\n\n« — Non, répondit-elle.\n\n« Il gela. »", "fr"),
    ],
)
def test_a_tale_or_a_letter_may_have_nobody_in_it(read, text, code):
    reading = read(text, code)
    predictions = reading.attribute().predictions
    assert reading.turns[0].kind != "speech"
    assert sorted(one.review_rank for one in predictions) == [*range(1, len(reading.turns) + 1)]


def test_a_tale_without_speech_keeps_its_teller_after_a_question(read):
    told = "I walked down to the mill, and the miller was waiting at his door. " * 32
    reading = read(f'Ada and Tom sat down.\n\n"{told}"\n\n"And then?" asked Ada.\n\n"{told}"')
    labelled = reading.attribute(KnownCharacter(7, "Silas Webb"), speakers={0: 7})
    assert [turn.kind for turn in reading.turns] == ["tale", "speech", "tale"]
    assert labelled.speaker_names() == ["Silas Webb", "Ada", "Silas Webb"]


def test_a_described_speaker_keeps_her_turns_when_she_is_renamed(story, found):
    hers = [turn_at(story, words) for words in ("Are you the master", "Then come")]
    (first,) = {found.speaker_names()[turn] for turn in hers}
    renamed = story.attribute(KnownCharacter(7, "Meg", found_as=(first,))).speaker_names()
    assert [renamed[turn] for turn in hers] == ["Meg", "Meg"]


def test_an_unnamed_teller_keeps_the_tale_when_renamed(read):
    reading = read(f'"{RAIN}\n\n"\'Stop!\' I said.\n\n"\'Why?\' said Tom.\n\n"It froze."')
    assert reading.attribute().speaker_names()[0] == "Storyteller"
    renamed = reading.attribute(KnownCharacter(7, "Ben", found_as=("Storyteller",)))
    assert renamed.speaker_names() == ["Ben", "Ben", "Tom"]
