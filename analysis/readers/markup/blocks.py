"""Marked-up prose as a list of paragraphs, and the document that they make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from analysis.document.spans import Span
from analysis.readers.chapters import MarkedHeading
from analysis.readers.document import Composer, Document, Header, Metadata, one_line
from analysis.readers.gutenberg import read_header
from analysis.readers.headings import find_headings
from analysis.readers.plain_text import read_plain_text

_SPACE = re.compile(r"[ \t\r\n\f]+")
# Hints for typesetting, such as soft hyphens and word joiners, would split words in two.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060\ufeff]")
# Less than this share of a file's text, and the markup must be mistaken about what is the book.
_LEAST_SHARE = 0.1
# A licence, or a title page and an imprint, may well be longer than a very short story.
_LONGEST_APPARATUS = 25_000


@dataclass
class TextBlock:
    """A paragraph or a heading."""

    text: str
    level: int = 0  # of a heading; 0 for running text
    outside: bool = False  # an imprint, a list of contents, a note
    has_link: bool = False
    anchors: list[str] = field(default_factory=list)
    opens: tuple[int, str] | None = None  # the level and title of a division that starts here


class Paragraphs:
    """Collects inline text into blocks."""

    def __init__(self) -> None:
        self.blocks: list[TextBlock] = []
        self.next = TextBlock("")
        self._parts: list[str] = []

    def write(self, text: str | None, *, verbatim: bool = False) -> None:
        if text:
            self._parts.append(text if verbatim else _SPACE.sub(" ", text))

    def end_line(self, *, unless_ended: bool = False) -> None:
        while unless_ended and self._parts and self._parts[-1].isspace():
            self._parts.pop()
        self._parts.append("\n")

    def close(self, *, level: int = 0, outside: bool = False, verbatim: bool = False) -> None:
        """End the paragraph. If it is empty, its anchors wait for the next."""
        text, self._parts = _INVISIBLE.sub("", "".join(self._parts)), []
        if not text.strip():
            self.next.has_link = False
            return
        if verbatim:
            text = text.lstrip("\r\n").rstrip()
        else:
            text = "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))
            text = re.sub(r"\n\n+", "\n" if level else "\n\n", text)
        self.blocks.append(replace(self.next, text=text, level=level, outside=outside))
        self.next = TextBlock("")


def document_from(
    blocks: Sequence[TextBlock], declared: Header, *, fallback_title: str
) -> Document:
    """The document of these blocks. Those outside the book go before or after its body."""
    blocks, warnings = _plausible(blocks)
    first = next((index for index, block in enumerate(blocks) if not block.outside), 0)
    before = "".join(f"{block.text}\n\n" for block in blocks[:first])
    after = "".join(f"\n\n{block.text}" for block in blocks[first:] if block.outside)
    text, outlines = _compose([block for block in blocks if not block.outside])
    header = read_header(before + text)
    title, author = declared.title or header.title, declared.author or header.author
    inner = read_plain_text(
        text,
        fallback_title=fallback_title,
        outlines=outlines,
        names=[title, author, fallback_title],
    )

    def moved(span: Span) -> Span:
        return Span(span.start + len(before), span.end + len(before))

    return Document(
        text=before + text + after,
        body=moved(inner.body),
        sections=tuple(replace(section, span=moved(section.span)) for section in inner.sections),
        title=one_line(title) or inner.title,
        author=one_line(author) or inner.author,
        language=declared.language or header.language,
        warnings=(*warnings, *inner.warnings),
        metadata=_merged(declared.metadata, header.metadata),
    )


def heading_title(lines: str) -> str:
    """`CHAPTER I` above `Fog` gives `CHAPTER I. Fog`, as it does in plain text."""
    first, _, rest = lines.partition("\n")
    return one_line(f"{first.rstrip('.:')}. {rest}" if rest else first)


def _plausible(blocks: Sequence[TextBlock]) -> tuple[Sequence[TextBlock], list[str]]:
    inside = sum(len(block.text) for block in blocks if not block.outside)
    outside = sum(len(block.text) for block in blocks if block.outside)
    if not blocks or inside > max(0, outside - _LONGEST_APPARATUS) * _LEAST_SHARE:
        return blocks, []
    warning = (
        "Nearly all of this file is marked as notes or front matter, so all of it is analysed."
    )
    return [replace(block, outside=False) for block in blocks], [warning]


def _compose(blocks: Sequence[TextBlock]) -> tuple[str, list[list[MarkedHeading]]]:
    """The text, with its divisions and its headings."""
    composer = Composer()
    divisions: list[MarkedHeading] = []
    headings: list[MarkedHeading] = []
    for block in blocks:
        span = composer.paragraph(block.text)
        if block.opens:
            divisions.append(
                MarkedHeading(*block.opens, span if block.level else Span(span.start, span.start))
            )
        if not block.level:
            continue
        title = heading_title(block.text)
        if headings and _is_number_of(headings[-1], span, title):
            level, number, above = headings.pop()
            joined = heading_title(f"{number}\n{title}")
            headings.append(MarkedHeading(level, joined, Span(above.start, span.end)))
        else:
            headings.append(MarkedHeading(block.level, title, span))
    return composer.text, [divisions, headings]


def _is_number_of(above: MarkedHeading, span: Span, title: str) -> bool:
    """Whether a bare `CHAPTER I` has its title in a second heading right below."""
    if above.span.end + len("\n\n") != span.start:
        return False
    upper, lower = (find_headings(line, Span(0, len(line))) for line in (above.title, title))
    is_bare = any(heading.label == heading.title.rstrip(".:") for heading in upper)
    return is_bare and not any(heading.number > 0 for heading in lower)


def _merged(declared: Metadata, header: Metadata) -> Metadata:
    return replace(
        declared,
        year=declared.year or header.year,
        released=declared.released or header.released,
        gutenberg_id=declared.gutenberg_id or header.gutenberg_id,
        extra={**header.extra, **declared.extra},
    )
