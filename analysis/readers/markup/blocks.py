"""Make a document of the paragraphs of a marked-up file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from analysis.document.spans import Span
from analysis.readers.chapters import MarkedHeading
from analysis.readers.document import (
    Composer,
    Document,
    Header,
    Metadata,
    Skip,
    merged_skips,
    one_line,
)
from analysis.readers.gutenberg import read_header
from analysis.readers.headings import find_headings
from analysis.readers.markup.apparatus import manuscript_heading, mark_apparatus
from analysis.readers.markup.paragraphs import NOTE_LINK, TextBlock
from analysis.readers.markup.speeches import with_speeches
from analysis.readers.plain_text import read_plain_text

# Less than this share of a file's text, and the markup must be mistaken about what is the book.
_LEAST_SHARE = 0.1
# A licence, or a title page and an imprint, may well be longer than a very short story.
_LONGEST_APPARATUS = 25_000
# A line that is only bold or centred may be a chapter's title if it reads as one.
_TITLE = re.compile(r"[\w“\"‘'][^\n]{0,79}(?:\n[^\n]{1,80})?(?<![,;:])")
_SHORTEST_CHAPTER = 300  # characters


def document_from(
    blocks: Sequence[TextBlock], declared: Header, *, fallback_title: str
) -> Document:
    """The document of these blocks. Those outside the book go before or after its body."""
    typed_title, typed_author = manuscript_heading(blocks)
    mark_apparatus(blocks, typed_author or declared.author)
    blocks, warnings = _plausible(blocks)
    first = next((index for index, block in enumerate(blocks) if not block.outside), 0)
    before = "".join(f"{block.text}\n\n" for block in blocks[:first])
    after = "".join(f"\n\n{block.text}" for block in blocks[first:] if block.outside)
    inside = [block for block in blocks if not block.outside]
    text, spans, outlines = _compose(inside)
    header = read_header(before + text)
    title = typed_title or declared.title or header.title
    author = typed_author or declared.author or header.author
    names = [title, author, fallback_title]
    inner = read_plain_text(text, fallback_title=fallback_title, outlines=outlines, names=names)
    if not inner.sections and (styled := _styled_titles(inside, spans)):
        inner = read_plain_text(text, fallback_title=fallback_title, outlines=[styled], names=names)

    def moved(span: Span, by: int = 0) -> Span:
        return Span(span.start + by + len(before), span.end + by + len(before))

    placed = list(zip(inside, spans, strict=True))
    marks = [
        mark._replace(span=moved(mark.span, span.start))
        for block, span in placed
        for mark in block.marks
        if not block.skip
    ]
    skips = [
        *(Skip(moved(span), block.skip) for block, span in placed if block.skip),
        *(Skip(mark.span, "note") for mark in marks if mark.role == NOTE_LINK),
        *(Skip(moved(span), reason) for span, reason in inner.skipped),
    ]
    document = Document(
        text=before + text + after,
        body=moved(inner.body),
        sections=tuple(replace(section, span=moved(section.span)) for section in inner.sections),
        title=one_line(title) or inner.title,
        author=one_line(author) or inner.author,
        language=declared.language or header.language,
        warnings=(*warnings, *inner.warnings),
        metadata=_merged(declared.metadata, header.metadata),
        skipped=merged_skips(before + text, skips, moved(inner.body)),
    )
    return with_speeches(document, marks)


def heading_title(lines: str) -> str:
    """`CHAPTER I` above `Fog` gives `CHAPTER I. Fog`, as it does in plain text."""
    first, _, rest = lines.partition("\n")
    return one_line(f"{first.rstrip('.:')}. {rest}" if rest else first)


def _plausible(blocks: Sequence[TextBlock]) -> tuple[Sequence[TextBlock], list[str]]:
    outside = sum(len(block.text) for block in blocks if block.outside or block.skip)
    inside = sum(len(block.text) for block in blocks) - outside
    if not blocks or inside > max(0, outside - _LONGEST_APPARATUS) * _LEAST_SHARE:
        return blocks, []
    warning = (
        "Nearly all of this file is marked as notes or front matter, so all of it is analysed."
    )
    return [replace(block, outside=False, skip="") for block in blocks], [warning]


def _compose(blocks: Sequence[TextBlock]) -> tuple[str, list[Span], list[list[MarkedHeading]]]:
    """The text and each block's span, with its divisions and its headings."""
    composer = Composer()
    divisions: list[MarkedHeading] = []
    headings: list[MarkedHeading] = []
    spans = [composer.paragraph(block.text) for block in blocks]
    for block, span in zip(blocks, spans, strict=True):
        if block.opens and not (block.skip and block.level):
            divisions.append(
                MarkedHeading(*block.opens, span if block.level else Span(span.start, span.start))
            )
        if not block.level or block.skip:
            continue
        title = heading_title(block.text)
        if headings and _is_number_of(headings[-1], span, title):
            level, number, above = headings.pop()
            joined = heading_title(f"{number}\n{title}")
            headings.append(MarkedHeading(level, joined, Span(above.start, span.end)))
        else:
            headings.append(MarkedHeading(block.level, title, span))
    return composer.text, spans, [divisions, headings]


def _styled_titles(blocks: Sequence[TextBlock], spans: Sequence[Span]) -> list[MarkedHeading]:
    """Short lines that are set alike, bold or centred, and that divide the text from its start."""
    alike = defaultdict(list)
    for block, span in zip(blocks, spans, strict=True):
        style = block.starts_page, block.is_bold, block.is_centred
        if any(style[1:]) and not block.skip and _TITLE.fullmatch(block.text):
            alike[style].append(MarkedHeading(1, heading_title(block.text), span))
    prose = (span.end for span in spans if span.end - span.start > _SHORTEST_CHAPTER / 2)
    opening = next(prose, 0) + spans[-1].end / 10 if spans else 0
    for style in sorted(alike, reverse=True):
        lines = alike[style]
        if style[0] and lines[0].span.start > opening:
            # The first chapter needs no page break before it.
            unbroken = alike.get((False, *style[1:]), [])
            lines = [one for one in unbroken if one.span < lines[0].span][-1:] + lines
        ends = [*(line.span.start for line in lines[1:]), spans[-1].end]
        found = [
            line
            for line, end in zip(lines, ends, strict=True)
            if end - line.span.end >= _SHORTEST_CHAPTER
        ]
        # One sign of a title is weak evidence: a notice or a signature is centred too.
        is_series = len(found) >= max(2 + (sum(style) == 1), len(lines) * 0.7)
        if is_series and found[0].span.start <= opening:
            return found
    return []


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
