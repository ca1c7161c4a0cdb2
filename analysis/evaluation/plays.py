"""Measure the play readers on Gutenberg's Shakespeare and on DraCor's Hamlet."""

import re
from collections import Counter
from pathlib import Path

from analysis.document.spans import Span, overlapping, paragraphs
from analysis.errors import UserError
from analysis.readers.document import Document, Speech
from analysis.readers.files import read_path

# Simpler than the reader's rules and separate from them, so that their faults count as misses.
_NOT_SPEECH = re.compile(
    r"_?\[[^\[\]]*\]?[_.]*\Z|(?:Re-e|E)nter\b|Exit\b|Exeunt\b"
    r"|(?i:(?:the )?(?:act|scene|prologue|induction|epilogue)\b[^\n]*\Z|scene [\divx]+\b)"
)
_NAMED = re.compile(r"(?!ACT |SONG)((?:MRS?\. )?[A-Z][A-Z '’-]+[A-Z])(?:\.\s|\n)")
# A major character has a fiftieth of the words, which in Hamlet is ten people.
_MAJOR_SHARE = 0.02
# Where the two editions' names for one part have no word in common.
_OTHER_NAMES = {"Gravedigger": "First Clown"}
_TEI_HAMLET = "formats/tei/hamlet.xml"


def score_plays(corpora: Path) -> dict[str, float]:
    """`corpora` holds `shakespeare/` and `formats/tei/hamlet.xml`."""
    paths = sorted(corpora.glob("shakespeare/**/*.txt"))
    hamlet = next((path for path in paths if path.name.startswith("hamlet")), None)
    if hamlet is None or not (corpora / _TEI_HAMLET).is_file():
        raise UserError(
            f"{corpora} must hold shakespeare/hamlet*.txt and {_TEI_HAMLET}; "
            "name the folder with --data."
        )
    plays = {path: read_path(path) for path in paths}
    tallies = [_tally(play) for play in plays.values()]
    total = sum(tallies, Counter[str]())
    gaps = _share_gaps(read_path(corpora / _TEI_HAMLET), plays[hamlet])
    return {
        "plays": len(plays),
        "with_five_acts": sum(
            len({section.part for section in play.sections} - {""}) == 5 for play in plays.values()
        ),
        "paragraphs": total["paragraphs"],
        "in_a_speech": total["spoken"] / total["paragraphs"],
        "in_a_speech_worst_play": min(tally["spoken"] / tally["paragraphs"] for tally in tallies),
        "speaker_as_printed": total["as_printed"] / total["named"],
        "hamlet_major_characters": len(gaps),
        "hamlet_largest_gap_in_points": 100 * max(gaps),
    }


def _speeches(play: Document) -> tuple[Speech, ...]:
    return play.script.speeches if play.script else ()


def _tally(play: Document) -> Counter[str]:
    """Of the paragraphs that are not directions: those in a speech, and under their own name."""
    spoken = [(span, speech.speaker) for speech in _speeches(play) for span in speech.stretches]
    spans: list[Span] = [span for span, _ in spoken]
    tally = Counter[str]()
    for paragraph in paragraphs(play.text, play.body):
        words = play.text[paragraph.start : paragraph.end]
        if _NOT_SPEECH.match(words):
            continue
        speakers = {spoken[index][1].lower() for index in overlapping(spans, paragraph)}
        tally.update(paragraphs=1, spoken=bool(speakers))
        if named := _NAMED.match(words):
            tally.update(named=1, as_printed=speakers == {named[1].lower()})
    return tally


def _shares(play: Document) -> dict[str, float]:
    words = Counter[str]()
    for speech in _speeches(play):
        words[speech.speaker] += sum(len(play.text[a:b].split()) for a, b in speech.stretches)
    return {name: count / words.total() for name, count in words.most_common()}


def _share_gaps(tei: Document, text: Document) -> list[float]:
    """The editions' names differ, so "King Claudius" is the largest role with one of its words."""
    others = _shares(text)

    def share_in_text(name: str) -> float:
        names = (*name.split(), _OTHER_NAMES.get(name))
        return next((share for other, share in others.items() if other in names), 0)

    major = {name: share for name, share in _shares(tei).items() if share >= _MAJOR_SHARE}
    return [abs(share - share_in_text(name)) for name, share in major.items()]
