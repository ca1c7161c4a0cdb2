import pytest

from analysis.quotations.detect import find_turns
from analysis.spans import Span
from analysis.speakers.first_pass import guess

OPENING = '"Tea?" said Miss Quill.\n\n"Yes," Mr. Reed replied.\n\n'


def run(text, confirmed=None):
    body = Span(0, len(text))
    return guess(text, body, find_turns(text, body), confirmed or {})


@pytest.mark.parametrize(
    ("line", "speaker", "cue"),
    [
        ('"Sugar?"', "Miss Quill", "implicit"),
        ('"No sugar," he added.', "Mr. Reed", "anaphoric"),
        ('"Sugar?" she asked.', "Miss Quill", "anaphoric"),
        ('"Tom, sit down," said\nMr.\nReed.', "Mr. Reed", "explicit"),
        ('Then Tom said, "Me too."', "Tom", "explicit"),
        ('"Me too," said I.', "Narrator", "explicit"),
    ],
)
def test_speakers_come_from_tags_and_turn_taking(line, speaker, cue):
    _, guesses = run(OPENING + line)
    assert [each.speaker for each in guesses] == ["Miss Quill", "Mr. Reed", speaker]
    assert guesses[-1].cue == cue


def test_a_turn_with_no_clue_has_no_speaker():
    cast, (only,) = run('"Tea?"')
    assert (cast, only.speaker, only.confidence) == ([], None, 0)


def test_a_first_name_joins_its_full_name_and_pronouns_give_the_gender():
    text = '"Tea?" said Ada Quill, and she poured.\n\n"Milk?" said Ada.'
    (ada,), _ = run(text)
    assert (ada.name, ada.aliases, ada.gender) == ("Ada Quill", ("Ada",), "female")
    assert [text[start:end] for start, end in ada.mentions] == ["Ada Quill", "Ada"]


def test_a_confirmed_speaker_stands_and_steers_later_turns():
    _, guesses = run(OPENING + '"Sugar?"\n\n"No."\n\n"Milk?"', {2: "the maid"})
    assert [each.speaker for each in guesses[2:]] == ["the maid", "Mr. Reed", "the maid"]
    assert guesses[2].confidence == 1
