"""The reader for plain text, with or without Project Gutenberg's boilerplate."""

from collections.abc import Sequence

from analysis.document.spans import Span
from analysis.readers import front_matter, gutenberg
from analysis.readers.chapters import MarkedHeading, choose_chapters, marked_chapters
from analysis.readers.document import Document, Section, one_line
from analysis.readers.front_matter import contents_entries, titled_chapters
from analysis.readers.gutenberg import read_header
from analysis.readers.headings import HeadingKind, find_headings


def read_plain_text(
    text: str,
    *,
    fallback_title: str,
    outlines: Sequence[Sequence[MarkedHeading]] = (),
    names: Sequence[str] = (),
) -> Document:
    """The text as prose, with its body and its chapters found.

    Markup may add `outlines`, the most trusted first, and the `names` of book and author.
    """
    header = read_header(text)
    body, warnings = gutenberg.find_body(text)
    title, author = header.title, header.author
    if not title and not author:
        title, author = front_matter.title_and_author(text[body.start :])
    names = [title, author, *names]

    marked = (marked_chapters(marks, body, names) for marks in outlines)
    sections, entries = _sections(text, body, next(filter(None, marked), ()))
    if sections or body != Span(0, len(text)):
        first_chapter = sections[0].span.start if sections else None
        start = front_matter.start_of_text(
            text,
            body,
            first_chapter=first_chapter,
            entries=[entry for entry in entries if entry.end <= (first_chapter or 0)],
            names=names,
        )
        body = Span(start, body.end)

    return Document(
        text,
        body,
        sections,
        one_line(title) or front_matter.as_printed(fallback_title, text),
        one_line(author),
        header.language,
        tuple(warnings),
        metadata=header.metadata,
    )


def _sections(
    text: str, body: Span, marked: tuple[Section, ...]
) -> tuple[tuple[Section, ...], list[Span]]:
    """The chapters, and the entries of any list of contents."""
    headings = find_headings(text, body)
    listed = contents_entries(headings, body.end)
    entries = [headings[index].span for index in sorted(listed)]
    headings = [heading for index, heading in enumerate(headings) if index not in listed]
    numbered = choose_chapters(headings, body.end)
    # Some files mark only their volumes, and leave `Chapter I` as an ordinary paragraph.
    named = sum(heading.kind is HeadingKind.CHAPTER for heading in headings)
    if marked and min(named, len(numbered)) <= 2 * len(marked):
        return marked, entries
    if numbered and named:
        return numbered, entries
    # Bare numbers may be the divisions of a story in a collection, which begin after its title.
    titled, titles = titled_chapters(text, body)
    if titled and (not numbered or _encloses(titled, numbered)):
        return titled, titles
    return numbered, entries


def _encloses(titled: Sequence[Section], numbered: Sequence[Section]) -> bool:
    """Whether most of the titled sections lie outside the numbered series altogether."""
    first, last = numbered[0].span.start, numbered[-1].span.start
    outside = sum(not first <= section.span.start <= last for section in titled)
    # A novel's list may name a preface, an introduction and an appendix.
    return outside > 3 and outside * 2 > len(titled)
