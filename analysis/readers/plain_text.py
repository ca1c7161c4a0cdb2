"""The reader for plain text, with or without Project Gutenberg's boilerplate."""

from collections.abc import Sequence

from analysis.document.spans import Span
from analysis.readers import front_matter, gutenberg
from analysis.readers.chapters import MarkedHeading, choose_chapters, marked_chapters
from analysis.readers.document import Document, Section, Skip, blanked, merged_skips, one_line
from analysis.readers.front_matter import contents_entries, titled_chapters
from analysis.readers.gutenberg import read_header
from analysis.readers.headings import HeadingKind, find_headings
from analysis.readers.notes import find_notes
from analysis.readers.pagination import find_pagination, page_breaks


def read_plain_text(
    text: str,
    *,
    fallback_title: str,
    outlines: Sequence[Sequence[MarkedHeading]] = (),
    names: Sequence[str] = (),
    skips: Sequence[Skip] = (),
) -> Document:
    """The text as prose, with its body, its chapters and its skipped spans found.

    Markup may add `outlines`, the most trusted first, the `names` of book and author, and `skips`.
    """
    header = read_header(text)
    body, warnings = gutenberg.find_body(text)
    title, author = header.title, header.author
    if (scan := front_matter.after_scanners_notice(text, body)) != body:
        body, (title, author) = scan, front_matter.catalogued(title, author)
    story, skips = _story(text, body, skips)
    if not title and not author:
        title, author = front_matter.title_and_author(story[body.start :])
    body = Span(body.start, front_matter.end_of_text(story, body))
    names = [title, author, *names]

    shown = ([mark for mark in marks if not _is_skipped(mark, text, story)] for marks in outlines)
    marked = (marked_chapters(marks, body, names) for marks in shown)
    sections, entries = _sections(story, body, next(filter(None, marked), ()))
    if sections or body != Span(0, len(text)):
        first_chapter = sections[0].span.start if sections else None
        start = front_matter.start_of_text(
            story,
            body,
            first_chapter=first_chapter,
            entries=[entry for entry in entries if entry.end <= (first_chapter or 0)],
            names=names,
        )
        body = Span(start, body.end)
    starts = [section.span.start for section in sections]
    lists = [
        Skip(span, "contents")
        for span in front_matter.lists_of_contents(story, entries)
        if starts and not any(span.start <= start < span.end for start in starts)
    ]

    return Document(
        text,
        body,
        sections,
        one_line(title) or front_matter.as_printed(fallback_title, text),
        one_line(author),
        header.language,
        tuple(warnings),
        metadata=header.metadata,
        skipped=merged_skips(text, [*skips, *lists], body),
    )


def _story(text: str, body: Span, known: Sequence[Skip]) -> tuple[str, list[Skip]]:
    """The text with spaces for what is skipped, so that none of it is taken for a heading."""
    pages = [*known, *page_breaks(text, find_pagination(blanked(text, known), body))]
    page_ends = sorted(span.start for span, reason in pages if reason != "note")
    skips = [*pages, *find_notes(blanked(text, pages), body, page_ends)]
    story = blanked(text, skips)
    # A file of nothing but notes is read for them.
    return (story, skips) if story[body.start : body.end].strip() else (text, [])


def _is_skipped(mark: MarkedHeading, text: str, story: str) -> bool:
    start, end = mark.span
    return bool(text[start:end].strip()) and not story[start:end].strip()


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
