"""Cut a book into pages: a chapter each, unless it is very long. Every offset is on one page."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from analysis.document.spans import Span, overlapping
from annotations.admin.excerpts import read_spans
from annotations.models import Book, Section

LONGEST = 60_000  # characters: nearly every chapter of a Victorian novel fits
REACH = 4000  # characters that a cut may move on, to fall between paragraphs
SLIVER = 16  # characters: less than this beside a chapter is only the space round it
# In order of preference: a blank line, an indent, a line's end, a word's end.
_PLACES_TO_CUT = tuple(map(re.compile, (r"\n[^\S\n]*\n", r"\n(?=[ \t])", r"\n", r"\s")))


@dataclass(frozen=True)
class Page:
    """A chapter, or a part of one. `rough` is its span before its ends move to a paragraph's."""

    number: int
    title: str
    rough: Span
    part: int
    parts: int
    work: str = ""  # its story, in a collection

    def __str__(self) -> str:
        return f"{self.title} ({self.part} of {self.parts})" if self.parts > 1 else self.title


@dataclass(frozen=True)
class OpenPage:
    """A page with its exact span and its text."""

    page: Page
    span: Span
    text: str


def pages_of(book: Book, chapters: Sequence[Section]) -> list[Page]:
    """Return the book's pages, without reading its text."""
    pages: list[Page] = []
    for title, work, (start, end) in _divisions(book, chapters):
        parts = ceil((end - start) / LONGEST)
        cuts = [start + (end - start) * part // parts for part in range(parts + 1)]
        for part, rough in enumerate(pairwise(cuts), 1):
            pages.append(Page(len(pages) + 1, title, Span(*rough), part, parts, work))
    return pages


def open_page(book: Book, page: Page) -> OpenPage:
    """Read a page's text, and cut it between paragraphs."""
    first, last = page.rough
    (text,) = read_spans(book, [Span(first, last + REACH)])
    start = _cut(text, 0) if page.part > 1 else 0
    end = _cut(text, last - first) if page.part < page.parts else last - first
    return OpenPage(page, Span(first + start, first + end), text[start:end])


def open_at(book: Book, pages: Sequence[Page], offset: int) -> OpenPage:
    """Read the page that holds an offset."""
    index = bisect_right(pages, offset, key=lambda page: page.rough.start) - 1
    opened = open_page(book, pages[index])
    return opened if offset >= opened.span.start else open_page(book, pages[index - 1])


def _cut(text: str, rough: int) -> int:
    found = (place.search(text, rough, rough + REACH) for place in _PLACES_TO_CUT)
    return next((match.end() for match in found if match), rough)


def _divisions(book: Book, chapters: Sequence[Section]) -> list[tuple[str, str, Span]]:
    """The chapters and whatever lies round them, each with its title and its work."""
    spans = [chapter.span for chapter in chapters]
    edges = sorted({0, book.length, *book.body, *(edge for span in spans for edge in span)})
    starts = []
    for span in map(Span._make, pairwise(edges)):
        index = next(overlapping(spans, span), None)
        if not book.body.covers(span):
            title = "Front matter" if span.start < book.body_start else "Back matter"
        elif index is not None:
            title = chapters[index].title or "Untitled"
        elif chapters:
            title = "Opening" if span.start < spans[0].start else "Outside the chapters"
        else:
            title = book.title
        if span in spans or span == book.body or span.end - span.start >= SLIVER:
            starts.append((title, "" if index is None else chapters[index].work, span.start))
    starts = starts or [(book.title, "", 0)]
    cuts = [0, *(start for _, _, start in starts[1:]), book.length]
    return [
        (title, work, Span(*span))
        for (title, work, _), span in zip(starts, pairwise(cuts), strict=True)
    ]
