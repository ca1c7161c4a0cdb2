"""Choosing a book's chapters from among the lines that look like headings."""

from collections.abc import Sequence
from itertools import takewhile

from analysis.document.spans import Span
from analysis.readers.document import Section
from analysis.readers.headings import Heading, Kind

# A part's own title and epigraph; with more text than this before its first chapter, it is one.
_LONGEST_PART_OPENING = 1000
# Numbers that are chapters run through the book; a numbered list takes up one corner of it.
_LEAST_REACH = 0.2


def chapters(headings: Sequence[Heading], end: int) -> tuple[Section, ...]:
    """The sections that the headings divide the text into, as far as `end`."""
    headings = [heading for heading in headings if heading.stands_alone]
    chosen = _named_chapters(headings) or _numbered_chapters(headings, end)
    parts = [heading for heading in headings if heading.kind is Kind.PART]
    if sum(part.number > 0 for part in parts) == 1:
        # A lone `VOLUME I` belongs to the title page, unless a later part is all that is marked.
        parts = [part for part in parts if part.number != 1]
    if not chosen and len(parts) < 2:
        return ()
    numbers_restart = len({(heading.kind, heading.number) for heading in chosen}) < len(chosen)
    ordered = sorted([*chosen, *parts], key=lambda heading: heading.span)
    return sections_from(ordered, end, name_parts=numbers_restart)


def sections_from(
    headings: Sequence[Heading], end: int, *, name_parts: bool
) -> tuple[Section, ...]:
    """A section for each of the chosen headings, less the parts that only introduce a chapter."""
    openings = _openings(headings, name_parts=name_parts)
    ends = [*(start for _, start in openings[1:]), end]
    return tuple(
        Section(title, Span(start, stop))
        for (title, start), stop in zip(openings, ends, strict=True)
    )


def _named_chapters(headings: Sequence[Heading]) -> list[Heading]:
    """Chapters, with any letters that come before them: later letters are inside a chapter."""
    named: list[Heading] = []
    for heading in headings:
        in_chapter = bool(named) and named[-1].kind is Kind.CHAPTER
        if heading.kind is Kind.CHAPTER or (heading.kind is Kind.LETTER and not in_chapter):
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
    later = (h for h in headings if h.kind is Kind.NUMERAL and h.span > last.span)
    in_step = takewhile(lambda pair: pair[1].number == pair[0], enumerate(later, last.number + 1))
    return [heading for _, heading in in_step]


def _numbered_chapters(headings: Sequence[Heading], end: int) -> list[Heading]:
    """The outermost series of bare numbers that counts its way through the book."""
    bare = [heading for heading in headings if heading.kind is Kind.NUMERAL]
    found = []
    for notation in ("roman", "arabic", "words"):
        series = _counting([heading for heading in bare if heading.notation == notation])
        if len(series) > 1 and series[-1].span.start - series[0].span.start > end * _LEAST_REACH:
            found.append(series)
    return min(found, key=lambda series: series[0].span, default=[])


def _counting(headings: Sequence[Heading]) -> list[Heading]:
    """Those that count up from one, allowing for fresh starts and for a heading that is missing."""
    series: list[Heading] = []
    for index, heading in enumerate(headings):
        following = [later.number for later in headings[index + 1 : index + 2]]
        leads_on = following == [heading.number + 1]
        follows = bool(series) and heading.number - series[-1].number in (1, 2)
        if follows or (leads_on and (series or heading.number == 1)):
            series.append(heading)
    return series


def _openings(headings: Sequence[Heading], *, name_parts: bool) -> list[tuple[str, int]]:
    """Each section's title and start. A part's heading goes with its first chapter."""
    openings: list[tuple[str, int]] = []
    part, start = "", None
    for heading, following in zip(headings, [*headings[1:], None], strict=True):
        start = heading.span.start if start is None else start
        title = heading.title
        if heading.kind is Kind.PART:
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
    if following.kind is Kind.PART or part.number < 1:
        # Only white space lies between `VOLUME I` and `BOOK I`; a prologue may be very short.
        return gap < len(part.title) + len(following.title)
    return gap <= _LONGEST_PART_OPENING
