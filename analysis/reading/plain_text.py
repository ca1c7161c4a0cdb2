"""The reader for plain text, with or without Project Gutenberg's wrapping."""

from analysis.reading import front_matter, gutenberg
from analysis.reading.chapters import chapters
from analysis.reading.contents import contents_entries
from analysis.reading.document import Document, one_line
from analysis.reading.headings import find_headings
from analysis.spans import Span


def read_plain_text(text: str, *, fallback_title: str) -> Document:
    header = gutenberg.read_header(text)
    title, author = header.title, header.author
    if not title and not author:
        title, author = front_matter.title_and_author(text)

    body, warnings = gutenberg.find_body(text)
    headings = find_headings(text, body)
    listed = contents_entries(headings, body.end)
    sections = chapters([h for index, h in enumerate(headings) if index not in listed], body.end)

    if sections or body != Span(0, len(text)):
        first_chapter = sections[0].span.start if sections else None
        entries = [headings[index].span for index in sorted(listed)]
        start = front_matter.start_of_text(
            text,
            body,
            first_chapter=first_chapter,
            entries=[entry for entry in entries if entry.end <= (first_chapter or 0)],
            names=[title, author],
        )
        body = Span(start, body.end)

    title = one_line(title) or fallback_title
    return Document(text, body, sections, title, one_line(author), header.language, tuple(warnings))
