"""Check a book against what prose normally looks like, to tell when it was not read well.

Each threshold lies beyond what nearly all of 100 novels from Project Gutenberg show.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.document.language import Language
from analysis.document.masking import Compact
from analysis.document.spans import Span
from analysis.document.turns import SPEECH, Turn
from analysis.emotion.lexicons import LABMT, built_in
from analysis.readers.document import PROSE, Section, one_line
from analysis.readers.headings import HeadingKind, find_headings

_SPEECH_END = re.compile(r"[,.!?](?=[”\"’'“‘」』›‹«»](?!\w)|[ \xa0\u202f]»(?!\w))")
_WORD = re.compile(r"(?<![\w'’])[a-zß-öø-ÿœ][\w^~\\|]{2,}")
_LINE = re.compile(r"(?m)^[^\S\n]*+(\S[^\n]{11,199}+)$")
_NUMBERS = re.compile(r"[\W\d_]+")

_FEWEST_MARKS, _LEAST_FOUND = 20, 0.6
_FEWEST_TURNS, _MOST_BY_ONE = 40, 0.85
_FEWEST_CHAPTERS, _LONGEST_CHAPTER = 4, 10  # times the median
_STEM = 5  # letters, by which a word is known whatever its ending
_WINDOW = 2_000  # words
_FEWEST_WORDS, _MOST_UNKNOWN, _MOST_UNKNOWN_IN_WINDOW = 200, 0.14, 0.27
_SHORTEST_REPEATED, _MOST_REPEATS = 12, 12
_LONG_LINE, _MOST_LONG_REPEATS = 45, 5


class ReadingProblem(NamedTuple):
    """A sign that the book was misread, with a place that shows it."""

    kind: str
    span: Span
    message: str  # what was found, and how to mend it

    def as_json(self) -> dict[str, str | int]:
        start, end = self.span
        return {"kind": self.kind, "start_char": start, "end_char": end, "message": self.message}


def check_reading(
    masked: str,
    body: Span,
    sections: Sequence[Section],
    turns: Sequence[Turn],
    speakers: Sequence[Hashable],
    language: Language,
    form: str = PROSE,
) -> list[ReadingProblem]:
    """Return the signs that a book was misread. `speakers` has each turn's, or None."""
    found = check_text(masked, body, turns, language, form)
    return [*found, *check_structure(sections, turns, speakers, form)]


def check_text(
    masked: str, body: Span, turns: Sequence[Turn], language: Language, form: str = PROSE
) -> list[ReadingProblem]:
    """Return those signs that lie in the text, whoever speaks."""
    compact = Compact(masked)
    text, inside = compact.text, compact.inward(body)
    found = [*_unknown_words(text, inside, language)]
    if form == PROSE:
        found += _missed_speech(text, inside, [compact.inward(turn.span) for turn in turns])
        found += _repeated_line(text, inside)
    spans = compact.outward(np.array([one.span for one in found], dtype=int).reshape(-1, 2))
    return [one._replace(span=Span(*span)) for one, span in zip(found, spans.tolist(), strict=True)]


def check_structure(
    sections: Sequence[Section], turns: Sequence[Turn], speakers: Sequence[Hashable], form: str
) -> list[ReadingProblem]:
    """Return those signs that lie in the speakers and the chapters."""
    found = [*_one_speaker(turns, speakers)]
    if form == PROSE:
        found += [*_uneven_chapters(sections), *_misnumbered_chapters(sections)]
    return found


def _missed_speech(text: str, body: Span, spoken: Sequence[Span]) -> Iterator[ReadingProblem]:
    is_spoken = np.zeros(len(text) + 1, dtype=bool)
    for start, end in spoken:
        is_spoken[start : end + 1] = True
    ends = np.array([end.start() for end in _SPEECH_END.finditer(text, *body)], dtype=int)
    missed = ends[~is_spoken[ends]].tolist()
    if len(ends) >= _FEWEST_MARKS and len(missed) > (1 - _LEAST_FOUND) * len(ends):
        at = missed[len(missed) // 2]
        yield ReadingProblem(
            "missed_speech",
            Span(at, at + 1),
            f"Of {len(ends):,} closing quotation marks, {len(missed):,} end no speech that was "
            "found. Mark the speech in the reader, or load a copy whose marks and paragraph "
            "breaks are intact.",
        )


def _one_speaker(turns: Sequence[Turn], speakers: Sequence[Hashable]) -> Iterator[ReadingProblem]:
    said = [(who, turn) for who, turn in zip(speakers, turns, strict=True) if turn.kind == SPEECH]
    if len(said) >= _FEWEST_TURNS:
        ((top, count),) = Counter(who for who, _ in said).most_common(1)
        if count > _MOST_BY_ONE * len(said):
            own = [turn for who, turn in said if who == top]
            finding = "have no speaker" if top is None else "go to one speaker"
            yield ReadingProblem(
                "one_speaker",
                own[len(own) // 2].stretches[0],
                f"Of {len(said):,} turns, {count:,} {finding}. Check that the cast has not merged "
                "several people, import a cast, or label a few turns in the review queue.",
            )


def _uneven_chapters(sections: Sequence[Section]) -> Iterator[ReadingProblem]:
    for _, own in groupby(sections, key=lambda section: section.work):
        sizes = {section: section.span.end - section.span.start for section in own}
        longest, usual = max(sizes, key=sizes.__getitem__), median(sizes.values())
        if len(sizes) >= _FEWEST_CHAPTERS and sizes[longest] > _LONGEST_CHAPTER * usual:
            yield ReadingProblem(
                "uneven_chapters",
                _heading_of(longest),
                f"“{longest.title[:60]}” is {sizes[longest] / max(1, usual):.0f} times as long as "
                "the median chapter. Start the missing sections, or join the false ones, in the "
                "reader.",
            )
            return


def _misnumbered_chapters(sections: Sequence[Section]) -> Iterator[ReadingProblem]:
    """Numbers count up by one, and may start again from one in each part."""
    numbered = [(number, one) for one in sections if (number := _chapter_number(one.title)) > 0]
    wrong = [
        (earlier, later)
        for (before, earlier), (number, later) in pairwise(numbered)
        if number not in (1, before + 1)
    ]
    if wrong:
        earlier, later = wrong[0]
        yield ReadingProblem(
            "chapter_sequence",
            _heading_of(later),
            f"The chapters are out of sequence: “{later.title[:60]}” follows "
            f"“{earlier.title[:60]}”. Start, join or rename sections in the reader.",
        )


def _chapter_number(title: str) -> int:
    """A title such as "BOOK TWO, CHAPTER I" names its part first."""
    for words in (title, title.partition(", ")[2]):
        for heading in find_headings(words, Span(0, len(words))):
            if heading.kind is not HeadingKind.PART:
                return heading.number
    return 0


def _heading_of(section: Section) -> Span:
    start, end = section.span
    return Span(start, min(end, start + len(section.title)))


def _unknown_words(text: str, body: Span, language: Language) -> Iterator[ReadingProblem]:
    """Names are left out, since only words in small letters are counted."""
    words, stems = _WORD.findall(text, *body), _known_stems(language)
    is_unknown = np.array([word[:_STEM] not in stems for word in words])
    if len(words) < _FEWEST_WORDS:
        return
    windows = np.array_split(np.arange(len(words)), max(1, len(words) // _WINDOW))
    worst = max(windows, key=lambda window: is_unknown[window].mean())
    whole, part = is_unknown.mean(), is_unknown[worst].mean()
    if whole > _MOST_UNKNOWN or part > _MOST_UNKNOWN_IN_WINDOW:
        index = int(worst[is_unknown[worst]][0])
        word = next(one for at, one in enumerate(_WORD.finditer(text, *body)) if at == index)
        yield ReadingProblem(
            "unknown_words",
            Span(*word.span()),
            f"{whole:.0%} of the words are not known in {language.name}, and {part:.0%} in one "
            "stretch. Check the book's language and the file's encoding, skip that stretch in "
            "the reader, or load a copy with better OCR.",
        )


@cache
def _known_stems(language: Language) -> frozenset[str]:
    words = built_in(LABMT, language).scores
    endings = ("", "s", "e", "es", "ed", "d", "ing", "ly", "er", "ait", "a")
    return frozenset((word + ending)[:_STEM] for word in words for ending in endings)


def _repeated_line(text: str, body: Span) -> Iterator[ReadingProblem]:
    """Numbers are ignored, since a running head holds its page's. Speech may repeat itself."""
    lines = [
        (key, line)
        for line in _LINE.finditer(text, *body)
        if line[1][0].isalnum() and line[1].rstrip()[-1] not in "”\"’'»,;:"
        if len(key := _NUMBERS.sub(" ", line[1]).strip()) >= _SHORTEST_REPEATED
        if not key[0].islower()
    ]
    firsts = dict(lines[::-1])
    for key, count in Counter(key for key, _ in lines).most_common():
        line = firsts[key]
        most = _MOST_REPEATS if len(key) < _LONG_LINE else _MOST_LONG_REPEATS
        if count > most and not find_headings(line[1], Span(0, len(line[1]))):
            yield ReadingProblem(
                "repeated_line",
                Span(*line.span(1)),
                f"The line “{one_line(line[1])[:60]}” occurs {count:,} times. If it is a running "
                "head or a site's notice, skip it in the reader.",
            )
            return
