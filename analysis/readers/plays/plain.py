"""The reader for plays in plain text, which also decides whether a text is a play."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from analysis.document.names import fold
from analysis.document.spans import Span, trim
from analysis.readers import gutenberg
from analysis.readers.document import PLAY, Document, Script, Speech, blanked, merged_skips
from analysis.readers.plays import directions, headings, roles
from analysis.readers.plays.cues import Cue, candidates, find_cues
from analysis.readers.plays.directions import NOTICE, PARAGRAPH, Conventions
from analysis.readers.plays.headings import PlayHeading

_AFTERWORD = re.compile(
    r"^[^\w\n]*+_?(?:THE END|The End|FINIS|FIN|(?:FOOT)?NOTES|APPENDIX|GLOSSARY)[^\w\n]*+_?$",
    re.MULTILINE,
)
_SOLOIST = re.compile(
    r"\b(?:Enter|(?i:spoken by)) ([A-Z][^\W_]+(?: [A-Z][^\W_]+)?)(?:[.\]]|, \w+ )"
)

# A name that returns within this many speeches is in a dialogue, and not in a cast list...
_EXCHANGE = 4
# ...once that has happened this often.
_RETURNS = 3

_CAMERA = re.compile(
    r"^[ \t\d]*+(?:(?:INT|EXT|I/E)[./ ]|FADE (?:IN|OUT)|(?:CUT|DISSOLVE) TO\b)", re.MULTILINE
)
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day")

# A dozen pages from all over the text, of which a play with a long preface has a quarter.
_PAGES, _PAGE, _PAGES_OF_DIALOGUE = 12, 2_000, 3
# Two people, one of whom answers.
_FEWEST_SPEECHES = 3
# The paragraphs that begin with a name are 80% of most plays, and a fifth of Ulysses. Acts are
# evidence too, which leaves room for authors whose directions run to pages.
_LEAST_SHARE, _LEAST_SHARE_WITH_ACTS = 0.5, 0.25
# A screenplay has a scene heading or a transition every ten speeches or so.
_SPEECHES_PER_SHOT = 50


class _Turn(NamedTuple):
    label: str
    stretches: tuple[Span, ...]


def read_play(document: Document, *, forced: bool = False) -> Document | None:
    """The document as a play, or None if it is not one. `forced` asks only for one speech."""
    text = blanked(document.text, document.skipped)
    if not forced and not _may_be_play(text, document.body):
        return None
    whole = _with_front_matter(document)
    plain = NOTICE.sub(lambda notice: re.sub(".", " ", notice[0]), text)
    found = headings.find_play_headings(plain, whole)
    cues = find_cues(plain, whole, [heading.span for heading in found])
    if not cues:
        return None

    body = _body(plain, whole, found, cues)
    has_cast = any(heading.kind == headings.CAST for heading in found)
    found = [heading for heading in found if body.overlap(heading.span)]
    cues = [cue for cue in cues if body.overlap(cue.span)]
    has_acts = any(heading.kind == headings.ACT for heading in found)
    judged = body if has_acts or has_cast else whole
    if not forced and not _is_play(plain, judged, cues, has_acts=has_acts):
        return None
    turns = sorted(_turns(text, body, found, cues), key=lambda turn: turn.stretches[0])
    if not turns:
        return None

    script = _script(text, Span(whole.start, body.end), turns, cues)
    sections = headings.play_sections(headings.divisions(found), script.speeches, body.end)
    skipped = merged_skips(document.text, document.skipped, body)
    return replace(
        document, body=body, sections=sections, form=PLAY, script=script, skipped=skipped
    )


def _may_be_play(text: str, body: Span) -> bool:
    """A glance at a few pages, which is all that a novel costs."""
    step = (body.end - body.start) // _PAGES
    if step <= _PAGE:
        return True
    pages = (Span(start, start + _PAGE) for start in range(body.start, body.end - _PAGE, step))
    return sum(_has_dialogue(text, page) for page in pages) >= _PAGES_OF_DIALOGUE


def _is_play(text: str, body: Span, cues: Sequence[Cue], *, has_acts: bool) -> bool:
    uses = Counter(fold(cue.name) for cue in cues if not _WEEKDAY.match(fold(cue.name)))
    by_regulars = sum(count for count in uses.values() if count > 1)
    if len(cues) < _FEWEST_SPEECHES or len(uses) < 2 or by_regulars * 2 < len(cues):
        return False
    if len(_CAMERA.findall(text, *body)) * _SPEECHES_PER_SHOT > len(cues):
        return False
    starts = [*(cue.span.start for cue in cues), body.end]
    cued = 0
    for cue, (start, end) in zip(cues, pairwise(starts), strict=True):
        paragraph = PARAGRAPH.search(text, cue.span.end, end)
        cued += paragraph.end() - start if paragraph else 0
    return cued >= (body.end - body.start) * (_LEAST_SHARE_WITH_ACTS if has_acts else _LEAST_SHARE)


def _with_front_matter(document: Document) -> Span:
    """The cast list, and even the first speeches, may have been passed over as a title page."""
    start = min(document.body.start, gutenberg.find_body(document.text)[0].start)
    return Span(document.text.rfind("\n", 0, start) + 1, document.body.end)


def _body(text: str, whole: Span, found: Sequence[PlayHeading], cues: Sequence[Cue]) -> Span:
    dialogue = _first_dialogue(cues)
    if first := headings.first_heading(found, dialogue):
        start = first.span.start
    else:
        casts = [h.span.end for h in found if h.kind == headings.CAST and h.span.end < dialogue]
        cast = PARAGRAPH.search(text, casts[-1], whole.end) if casts else None
        after = cast.end() if cast and cast.end() < dialogue else whole.start
        start = next(cue.span.start for cue in cues if cue.span.start >= after)
    last = max([start, *(heading.span.end for heading in found[-1:])])
    afterword = _AFTERWORD.search(text, max(last, dialogue), whole.end)
    # Several short plays in one file each have an end.
    if afterword and _is_dialogue([cue for cue in cues if cue.span.start > afterword.start()]):
        afterword = _AFTERWORD.search(text, cues[-1].span.end, whole.end)
    return Span(start, trim(text, Span(start, afterword.start() if afterword else whole.end)).end)


def _returns(cues: Sequence[Cue]) -> list[Cue]:
    """The cues of those who spoke a moment ago."""
    return [
        cue
        for index, cue in enumerate(cues)
        if cue.name in (earlier.name for earlier in cues[max(0, index - _EXCHANGE) : index])
    ]


def _is_dialogue(cues: Sequence[Cue]) -> bool:
    return len(_returns(cues)) >= _RETURNS


def _first_dialogue(cues: Sequence[Cue]) -> int:
    return (_returns(cues)[:_RETURNS] or cues)[-1].span.start


def _turns(
    text: str, body: Span, found: Sequence[PlayHeading], cues: Sequence[Cue]
) -> Iterator[_Turn]:
    conventions = Conventions(
        directions.uses_round_brackets(text[body.start : body.end]),
        {word for cue in cues for word in fold(cue.name).split()} - {"the", "and", "of", "all"},
    )
    stops = sorted([*(h.span.start for h in found), *(cue.span.start for cue in cues), body.end])

    def after(span: Span) -> Span:
        return Span(span.end, stops[min(bisect_left(stops, span.end), len(stops) - 1)])

    for cue in cues:
        if stretches := directions.spoken_stretches(text, after(cue.span), conventions):
            yield _Turn(cue.name, stretches)
    for heading in {heading.span: heading for heading in found}.values():
        yield from _solo(text, heading, after(heading.span), conventions)


def _solo(text: str, heading: PlayHeading, span: Span, conventions: Conventions) -> Iterator[_Turn]:
    """Verse under a heading with no name before it, as a chorus or an epilogue has."""
    verses = (p for p in PARAGRAPH.finditer(text, *span) if directions.is_verse(p[0]))
    if (verse := next(verses, None)) is None or heading.kind == headings.CAST:
        return
    named = _SOLOIST.search(text, span.start, verse.start())
    stretches = directions.spoken_stretches(text, Span(verse.start(), span.end), conventions)
    if stretches and (named or heading.kind in (headings.PROLOGUE, headings.EPILOGUE)):
        yield _Turn(named[1] if named else heading.title, stretches)


def _script(text: str, whole: Span, turns: Sequence[_Turn], cues: Sequence[Cue]) -> Script:
    stretches = [stretch for turn in turns for stretch in turn.stretches]
    unspoken, start = [], whole.start
    for span in sorted([*stretches, *(cue.span for cue in cues), Span(whole.end, whole.end)]):
        unspoken.append(text[start : span.start])
        start = span.end
    speakers = roles.name_speakers(
        Counter(turn.label for turn in turns),
        unspoken=" ".join(unspoken),
        spoken="\n".join(text[start:end] for start, end in stretches),
    )
    speeches = tuple(Speech(speakers[turn.label], turn.stretches) for turn in turns)
    return Script(roles.roles(speakers), speeches)


def _has_dialogue(text: str, page: Span) -> bool:
    names = [cue.name for cue in candidates(text, page)]
    return len(names) > len(set(names))
