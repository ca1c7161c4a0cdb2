"""Choose a book's chapters, from lines that look like headings or from headings in markup."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from analysis.document.spans import Span
from analysis.readers.document import Section
from analysis.readers.front_matter import bare_words, is_front_matter_label
from analysis.readers.headings import SERIAL_NOUNS, Heading, HeadingKind, find_headings

# A part's own title and epigraph; with more text than this before its first chapter, it is one.
_LONGEST_PART_OPENING = 1000
# Numbers that are chapters run through the book; a numbered list takes up one corner of it.
_LEAST_REACH = 0.2


class MarkedHeading(NamedTuple):
    """A heading in markup, or an entry in an EPUB's navigation. Level 1 is the outermost."""

    level: int
    title: str
    span: Span


def choose_chapters(headings: Sequence[Heading], end: int) -> tuple[Section, ...]:
    """The sections that the headings divide the text into, as far as `end`."""
    headings = _with_serial_parts([heading for heading in headings if heading.stands_alone])
    chosen = _named_chapters(headings) or _numbered_chapters(headings, end)
    parts = [heading for heading in headings if heading.kind is HeadingKind.PART]
    if sum(part.number > 0 for part in parts) == 1:
        # A lone `VOLUME I` belongs to the title page, unless a later part is all that is marked.
        parts = [part for part in parts if part.number != 1]
    if not chosen and len(parts) < 2:
        return ()
    numbers_restart = len({(heading.kind, heading.number) for heading in chosen}) < len(chosen)
    ordered = sorted([*chosen, *parts], key=lambda heading: heading.span)
    return _sections_from(ordered, end, name_parts=numbers_restart)


def marked_chapters(
    marks: Sequence[MarkedHeading], body: Span, names: Sequence[str]
) -> tuple[Section, ...]:
    """The sections at the level where the chapters are; `names` are the title's and author's."""
    marks = _after_title_page([mark for mark in marks if body.covers(mark.span)], names)
    headings = [_heading(mark) for mark in marks]
    level = _chapter_level(marks, headings)
    if level is None:
        return ()
    chosen = [
        heading._replace(kind=HeadingKind.PART) if mark.level < level else heading
        for mark, heading in zip(marks, headings, strict=True)
        if mark.level <= level
    ]
    numbered = [index for index, heading in enumerate(chosen) if heading.notation]
    if len(numbered) * 2 > len(chosen):
        # As in plain text, a preface before numbered chapters is no chapter, but a prologue is.
        chosen = [h for i, h in enumerate(chosen) if i >= numbered[0] or h.number == 0]
    counts = Counter(heading.number for heading in chosen if heading.kind is not HeadingKind.PART)
    return _sections_from(chosen, body.end, name_parts=counts[1] > 1)


def _sections_from(
    headings: Sequence[Heading], end: int, *, name_parts: bool
) -> tuple[Section, ...]:
    """A section for each of the chosen headings, less the parts that only introduce a chapter."""
    openings = _openings(headings, name_parts=name_parts)
    ends = [*(start for _, start in openings[1:]), end]
    return tuple(
        Section(title, Span(start, stop))
        for (title, start), stop in zip(openings, ends, strict=True)
    )


def _with_serial_parts(headings: Sequence[Heading]) -> list[Heading]:
    """`Arc 1` is a part if `Chapter 1` or `Episode 1` comes right under it."""
    parts = {
        upper
        for upper, lower in pairwise(headings)
        if upper.kind is HeadingKind.SERIAL
        and lower.kind in (HeadingKind.SERIAL, HeadingKind.CHAPTER)
        and _noun(upper) != _noun(lower)
        and lower.span.start - upper.span.end < len(upper.title) + len(lower.title)
    }
    return [one._replace(kind=HeadingKind.PART) if one in parts else one for one in headings]


def _noun(heading: Heading) -> str:
    """The word that says what the heading numbers, in `Day 3` and in `The Third Day`."""
    return next((word for word in bare_words(heading.label).split() if word in SERIAL_NOUNS), "")


def _named_chapters(headings: Sequence[Heading]) -> list[Heading]:
    """Chapters, with any letters that come before them: later letters are inside a chapter."""
    named: list[Heading] = []
    for heading in headings:
        in_chapter = bool(named) and named[-1].kind is HeadingKind.CHAPTER
        if heading.kind is HeadingKind.CHAPTER or (
            heading.kind is HeadingKind.LETTER and not in_chapter
        ):
            named.append(heading)
    named = _without_back_references(named)
    return named + _carried_on(named[-1], headings) if named else []


def _without_back_references(named: Sequence[Heading]) -> list[Heading]:
    """Notes cite scattered earlier chapters; after a mere misprint, the count goes on."""
    kept = list(named[:1])
    for index, heading in enumerate(named[1:], 1):
        following = named[index + 1].number if index + 1 < len(named) else 0
        goes_back = 1 < heading.number < kept[-1].number
        if not goes_back or following == heading.number + 1 or following > kept[-1].number:
            kept.append(heading)
    return kept


def _carried_on(last: Heading, headings: Sequence[Heading]) -> list[Heading]:
    """`VII.` and `VIII.`, where an edition stops writing the word after `CHAPTER VI.`"""
    later = (h for h in headings if h.kind is HeadingKind.NUMERAL and h.span > last.span)
    in_step = takewhile(lambda pair: pair[1].number == pair[0], enumerate(later, last.number + 1))
    return [heading for _, heading in in_step]


def _numbered_chapters(headings: Sequence[Heading], end: int) -> list[Heading]:
    """The outermost series of bare numbers, or of a serial's episodes or days, through the book."""
    bare = [heading for heading in headings if heading.kind is HeadingKind.NUMERAL]
    found = []
    for notation in ("roman", "arabic", "words"):
        series = _counting([heading for heading in bare if heading.notation == notation])
        if len(series) > 1 and series[-1].span.start - series[0].span.start > end * _LEAST_REACH:
            found.append(series)
    serial = [heading for heading in headings if heading.kind is HeadingKind.SERIAL]
    for noun in set(map(_noun, serial)):
        series = [heading for heading in serial if _noun(heading) == noun]
        first, last = series[0].span.start, series[-1].span.start
        # A diary that begins late in the story is inside a chapter.
        if first < end * _LEAST_REACH < last - first:
            found.append(series)
    return min(found, key=lambda series: series[0].span, default=[])


def _counting(headings: Sequence[Heading]) -> list[Heading]:
    """Those that count up from one, allowing for fresh starts and for a heading that is missing."""
    series: list[Heading] = []
    for index, heading in enumerate(headings):
        following = [later.number for later in headings[index + 1 : index + 2]]
        leads_on = following == [heading.number + 1]
        follows = bool(series) and heading.number - series[-1].number in (1, 2)
        if follows or (leads_on and (series or heading.number in (0, 1))):
            series.append(heading)
    return series


def _openings(headings: Sequence[Heading], *, name_parts: bool) -> list[tuple[str, int]]:
    """Each section's title and start. A part's heading goes with its first chapter."""
    openings: list[tuple[str, int]] = []
    part, start = "", None
    for heading, following in zip(headings, [*headings[1:], None], strict=True):
        start = heading.span.start if start is None else start
        title = heading.title
        if heading.kind is HeadingKind.PART:
            part = heading.label if heading.number != 0 else ""
            if following and _only_introduces(heading, following):
                continue
        elif name_parts and part:
            title = f"{part}, {title}"
        openings.append((title, start))
        start = None
    return openings


def _only_introduces(part: Heading, following: Heading) -> bool:
    gap = following.span.start - part.span.end
    if following.kind is HeadingKind.PART or part.number < 1:
        # Only white space lies between `VOLUME I` and `BOOK I`; a prologue may be very short.
        return gap < len(part.title) + len(following.title)
    return gap <= _LONGEST_PART_OPENING


def _after_title_page(marks: list[MarkedHeading], names: Sequence[str]) -> list[MarkedHeading]:
    """The title is dropped only at the start: a collection is often named after one story."""
    known = {bare_words(name) for name in names if name}
    kept: list[MarkedHeading] = []
    for mark in marks:
        is_name = not kept and bare_words(mark.title).removeprefix("by ") in known
        is_contents = is_front_matter_label(mark.title) and not (
            kept and bare_words(mark.title).startswith("by ")
        )
        if (
            not is_name
            and not is_contents
            and not (kept and mark.span.start <= kept[-1].span.start)
        ):
            kept.append(mark)
    return kept


def _heading(mark: MarkedHeading) -> Heading:
    """An unnumbered heading has no notation, and the number of an ending."""
    for found in find_headings(mark.title, Span(0, len(mark.title))):
        is_numbered = found.number > 0 or found.label.lower().endswith(("0", "zero", "zéro"))
        if is_numbered or not found.title[len(found.label) :].strip(" ."):
            notation = found.notation if is_numbered else ""
            return found._replace(title=mark.title, span=mark.span, notation=notation)
    return Heading(
        HeadingKind.NUMERAL, -1, "", mark.title, mark.title, mark.span, stands_alone=True
    )


def _chapter_level(marks: Sequence[MarkedHeading], headings: Sequence[Heading]) -> int | None:
    """Where most headings say `Chapter`, or else the outermost of neither parts nor strays."""
    pairs = list(zip(marks, headings, strict=True))
    named = Counter(mark.level for mark, heading in pairs if heading.kind is HeadingKind.CHAPTER)
    if named.total() > 1:
        return named.most_common(1)[0][0]
    parts = Counter(mark.level for mark, heading in pairs if heading.kind is HeadingKind.PART)
    every = Counter(mark.level for mark in marks)
    levels = sorted(level for level, count in every.items() if count > 1)
    of_chapters = (level for level in levels if parts[level] * 2 < every[level])
    return next(of_chapters, levels[0] if levels else None)
