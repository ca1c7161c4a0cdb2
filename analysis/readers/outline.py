"""Choosing chapters from the headings that a file itself marks."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from analysis.document.spans import Span
from analysis.readers.chapters import sections_from
from analysis.readers.document import Section
from analysis.readers.front_matter import bare, is_label
from analysis.readers.headings import Heading, Kind, find_headings


class Mark(NamedTuple):
    """A heading in markup, or an entry in an EPUB's navigation. Level 1 is the outermost."""

    level: int
    title: str
    span: Span


def marked_chapters(marks: Sequence[Mark], body: Span, names: Sequence[str]) -> tuple[Section, ...]:
    """The sections at the level where the chapters are; `names` are the title's and author's."""
    marks = _after_title_page([mark for mark in marks if body.covers(mark.span)], names)
    headings = [_heading(mark) for mark in marks]
    level = _chapter_level(marks, headings)
    if level is None:
        return ()
    chosen = [
        heading._replace(kind=Kind.PART) if mark.level < level else heading
        for mark, heading in zip(marks, headings, strict=True)
        if mark.level <= level
    ]
    numbered = [index for index, heading in enumerate(chosen) if heading.notation]
    if len(numbered) * 2 > len(chosen):
        # As in plain text, a preface before numbered chapters is no chapter, but a prologue is.
        chosen = [h for i, h in enumerate(chosen) if i >= numbered[0] or h.number == 0]
    counts = Counter(heading.number for heading in chosen if heading.kind is not Kind.PART)
    return sections_from(chosen, body.end, name_parts=counts[1] > 1)


def _after_title_page(marks: list[Mark], names: Sequence[str]) -> list[Mark]:
    """The title is dropped only at the start: a collection is often named after one story."""
    known = {bare(name) for name in names if name}
    kept: list[Mark] = []
    for mark in marks:
        is_name = not kept and bare(mark.title).removeprefix("by ") in known
        is_contents = is_label(mark.title) and not (kept and bare(mark.title).startswith("by "))
        if (
            not is_name
            and not is_contents
            and not (kept and mark.span.start <= kept[-1].span.start)
        ):
            kept.append(mark)
    return kept


def _heading(mark: Mark) -> Heading:
    """An unnumbered heading has no notation, and the number of an ending."""
    for found in find_headings(mark.title, Span(0, len(mark.title))):
        if found.number > 0 or not found.title[len(found.label) :].strip(" ."):
            notation = found.notation if found.number > 0 else ""
            return found._replace(title=mark.title, span=mark.span, notation=notation)
    return Heading(Kind.NUMERAL, -1, "", mark.title, mark.title, mark.span, stands_alone=True)


def _chapter_level(marks: Sequence[Mark], headings: Sequence[Heading]) -> int | None:
    """Where most headings say `Chapter`, or else the outermost of neither parts nor strays."""
    pairs = list(zip(marks, headings, strict=True))
    named = Counter(mark.level for mark, heading in pairs if heading.kind is Kind.CHAPTER)
    if named.total() > 1:
        return named.most_common(1)[0][0]
    parts = Counter(mark.level for mark, heading in pairs if heading.kind is Kind.PART)
    every = Counter(mark.level for mark in marks)
    levels = sorted(level for level, count in every.items() if count > 1)
    of_chapters = (level for level in levels if parts[level] * 2 < every[level])
    return next(of_chapters, levels[0] if levels else None)
