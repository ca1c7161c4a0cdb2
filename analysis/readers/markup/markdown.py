"""The reader for Markdown. The text is kept as it is written, marks and all."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

import yaml
from markdown_it import MarkdownIt

from analysis.document.spans import Span, trim
from analysis.readers.chapters import MarkedHeading
from analysis.readers.document import Document, Skip, author_from, byline, one_line
from analysis.readers.gutenberg import year_in
from analysis.readers.plain_text import read_plain_text

_FRONT_MATTER = re.compile(r"\s{0,20}---[ \t]*\n(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
# "# Title: Low Water" or "**Author:** Ada Penn", with more of the text after it.
_LABELLED_LINE = re.compile(
    r"(?i)\s*+[#*_ ]{0,9}(?P<key>title|authors?|year|date|genre|language|subjects|source"
    r"|published|publisher|tags|keywords|rating|licen[cs]e|translator)"
    r"[*_]{0,2} ?:(?P<value>[^\n]{1,200})\n(?=\s*+\S)"
)
_RULE = re.compile(r"\s*+[-*_=]{3,}\s*\n(?=\s*+\S)")
_BYLINE = re.compile(
    r"\s*+#[^\n]*+\n\s*+[#*_ ]*+(?:[Bb]y|[Pp]ar) (?P<name>(?:[A-ZÀ-Ý]\S*+ ?){1,4})\n"
)
_SKIPPED = {
    "note": re.compile(r"(?m)^\[\^[^\]\s]{1,40}\]:.*+(?:\n(?:\n {4})?.++)*+|\[\^[^\]\s]{1,40}\]"),
    "caption": re.compile(r"!\[[^\[\]]{0,500}+\]\([^()\n]{0,500}+\)"),
}
_HEADING_MARKS = re.compile(r"[*_`]|\{#[^{}]*+\}")


def read_markdown(text: str, *, fallback_title: str) -> Document:
    """The document in Markdown, with any metadata from its opening YAML or labelled lines."""
    fields, start = _front_matter(text)
    while line := _LABELLED_LINE.match(text, start):
        fields.setdefault(line["key"].lower(), _strings(line["value"].strip("*_ ")))
        start = line.end()
    start = rule.end() if fields and (rule := _RULE.match(text, start)) else start
    # Blanked rather than cut, so that offsets hold.
    rest = "\n" * start + text[start:]
    marks = _headings(rest)
    outermost = [mark for mark in marks if mark.level == 1]
    is_titled = len(outermost) == 1 and not rest[: outermost[0].span.start].strip()
    title = _first(fields, "title") or (outermost[0].title if is_titled else "")
    if credit := _BYLINE.match(rest):
        fields.setdefault("author", [credit["name"].strip("*_ ")])
    authors = tuple(map(author_from, fields.get("author") or fields.get("authors", [])))
    skips = [
        Skip(Span(*found.span()), reason)
        for reason, pattern in _SKIPPED.items()
        for found in pattern.finditer(rest)
    ]
    document = read_plain_text(
        rest,
        fallback_title=fallback_title,
        outlines=[marks],
        names=[title, byline(authors)],
        skips=skips,
    )
    body = trim(text, Span(max(start, document.body.start), document.body.end))
    sections = (
        replace(each, span=Span(each.span.start, min(each.span.end, body.end)))
        for each in document.sections
    )
    return replace(
        document,
        text=text,
        body=Span(
            min([body.start, *(each.span.start for each in document.sections[:1])]), body.end
        ),
        sections=tuple(sections),
        title=title or document.title,
        author=byline(authors) or document.author,
        language=_first(fields, "lang") or _first(fields, "language") or document.language,
        metadata=replace(
            document.metadata,
            authors=authors,
            # `date` is as often the day that the file was made.
            year=year_in(_first(fields, "year")) or document.metadata.year,
            genre=_first(fields, "genre"),
            subjects=tuple(fields.get("subjects") or fields.get("keywords", [])),
        ),
    )


def _front_matter(text: str) -> tuple[dict[str, list[str]], int]:
    """The values in an opening block of YAML, and where it ends."""
    if (block := _FRONT_MATTER.match(text)) is None or not text[block.end() :].strip():
        return {}, 0
    try:
        # This loader makes only strings, lists and mappings.
        fields = yaml.load(block[1], Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}, 0
    if not isinstance(fields, dict):
        return {}, 0
    return {key.lower(): _strings(value) for key, value in fields.items()}, block.end()


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [one_line(each) for each in values if isinstance(each, str) and one_line(each)]


def _first(fields: dict[str, list[str]], name: str) -> str:
    return next(iter(fields.get(name, [])), "")


def _headings(text: str) -> list[MarkedHeading]:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    return [
        MarkedHeading(
            level=int(token.tag[1]),
            title=one_line(_HEADING_MARKS.sub("", content.content)),
            span=trim(text, Span(starts[token.map[0]], starts[token.map[1]])),
        )
        for token, content in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map and content.content
    ]
