"""Derive the sections and works in force from the detected ones and the labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from analysis.document.names import fold, unique_name
from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.document import Section
from analysis.readers.works import find_works, works_of
from annotations import models
from annotations.in_force.precedence import decide_each
from annotations.models import Book, DetectedSection, Label, Work
from annotations.models.books import BaseSection

# Enough words to find the place again in another edition.
_OPENING = re.compile(r"\S{1,80}(?:\s+\S{1,80}){0,7}")


def opening_words(text: str, offset: int) -> Span | None:
    """Return the words at or after the offset, to which a label on a section there is anchored."""
    while 0 < offset < len(text) and text[offset - 1 : offset + 1].isalpha():
        offset -= 1
    words = _OPENING.search(text, offset)
    return Span(*words.span()) if words else None


def as_sections(rows: Iterable[BaseSection]) -> list[Section]:
    """Return stored rows as the sections that the analysis takes."""
    return [Section(row.title, row.span, row.part, row.place, row.work) for row in rows]


def save_sections(book: Book, detected: Sequence[Section]) -> None:
    """Store the sections that were detected, in place of any earlier ones, and apply the labels."""
    if as_sections(book.detected_sections.all()) != list(detected):
        book.detected_sections.all().delete()
        rows = (DetectedSection(book=book, **_columns(one)) for one in detected)
        DetectedSection.objects.bulk_create(rows)
    apply_sections(book)


def detect_works(book: Book) -> None:
    """Look for the stories of a collection in the stored text, as the body and skips now are."""
    if book.form == Book.Form.PROSE:
        sections = as_sections(book.detected_sections.all())
        save_sections(book, find_works(book.masked, book.body, sections, book.title))


def apply_sections(book: Book) -> None:
    """Make the book's rows match the sections in force. One that keeps its start keeps its id."""
    sections = as_sections(book.detected_sections.all())
    titles, works = (labelled_starts(book, kind) for kind in Label.ON_THE_SECTIONS)
    if titles or works:
        sections = _relabelled(book, sections, titles, works)
    stored = list(book.sections.all())
    if as_sections(stored) != sections:
        ids = {row.start_char: row.pk for row in stored}
        book.sections.all().delete()
        models.Section.objects.bulk_create(
            models.Section(ids.pop(one.span.start, None), book=book, position=at, **_columns(one))
            for at, one in enumerate(sections)
        )


def labelled_starts(book: Book, kind: str) -> dict[int, str]:
    """Return by offset the title of each section, or work, that people start; "" for none there."""
    decisions = decide_each(book.labels.counted().filter(kind=kind), lambda one: one.span.start)
    return {start: one.label.value for start, one in decisions.items() if one.label}


def works_in(books: Sequence[Book]) -> dict[Book, list[Work]]:
    """Return the stories of each of these books that is a collection."""
    sections = defaultdict(list)
    marked = models.Section.objects.filter(book__in=books).exclude(work="").values("book")
    for row in models.Section.objects.filter(book__in=marked):
        sections[row.book_id].append(row)
    return {
        book: works
        for book in books
        for found in [works_of(as_sections(sections[book.pk]), book.body)]
        if (works := [Work.of(book, title, span) for title, span in found if title])
    }


def find_work(book: Book, title: str) -> Book:
    """Return the story with this title, in any letter case. With no title, return the book."""
    if not title:
        return book
    works = works_in([book]).get(book, [])
    for one in (*works, *([] if works else [book])):
        if fold(one.title) == fold(title):
            return one
    known = f"choose from {'; '.join(map(str, works))}" if works else "it is one work"
    raise UserError(f"{book} has no work {title[:80]!r}; {known}.")


def section_at(book: Book, offset: int) -> models.Section | None:
    """Return the section in force that starts with the words at this offset."""
    words = opening_words(book.text, offset)
    section = book.sections.filter(start_char__lte=words.start).last() if words else None
    return section if section and opening_words(book.text, section.start_char) == words else None


def work_started_by(section: models.Section | None) -> str:
    """Return the title of the work that starts at this section, or "" if none does."""
    if section is None:
        return ""
    same = section.book.sections.filter(position=section.position - 1, work=section.work)
    return "" if same.exists() else section.work


def _columns(section: Section) -> dict[str, int | str]:
    place = {"start_char": section.span.start, "end_char": section.span.end}
    return place | {name: getattr(section, name) for name in ("title", "part", "place", "work")}


def _relabelled(
    book: Book, detected: list[Section], titles: Mapping[int, str], works: Mapping[int, str]
) -> list[Section]:
    """A label on a work also starts a section, so that it holds however the text is read."""
    found = {(opening_words(book.text, one.span.start) or one.span).start: one for one in detected}
    is_collection = any(one.work for one in detected)
    starts = [start for start, title in works.items() if title]
    if starts and not is_collection and (words := opening_words(book.text, book.body_start)):
        # What comes before the first work that people start is a work too.
        first = min([*found, *titles, *starts])
        first = first if first < min(starts) else min(first, words.start)
        works = {first: book.title, **works}
    end = max([book.body_end, *(one.span.end for one in detected)])
    sections: list[Section] = []
    read = Section("", Span(0, 0))
    work, waiting, taken = "", None, set[str]()
    for start in sorted({*found, *titles, *works}):
        before, read = read, found.get(start, read)
        if works.get(start):
            waiting = works[start]
        elif start in works:
            waiting = None
        elif read.work != before.work:
            waiting = read.work
        title = titles.get(start, read.title if start in found else works.get(start) or None)
        if title is None or titles.get(start) == "":
            continue
        if waiting is not None:
            work, waiting = waiting and unique_name(waiting, taken), None
        begins = read.span.start if start in found else start
        if sections:
            sections[-1] = replace(sections[-1], span=Span(sections[-1].span.start, begins))
        span = Span(begins, end if begins < end else book.length)
        sections.append(replace(read, title=title, span=span, work=work))
    if len(taken) == 1 and not starts:
        return [replace(one, work="") for one in sections]
    return sections
