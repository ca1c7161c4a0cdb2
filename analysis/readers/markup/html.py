"""The reader for web pages, and for the pages of an EPUB."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree
from lxml.etree import Element

from analysis.readers.decoding import attribute, find, find_all, tag_of, text_of
from analysis.readers.document import Document, FormatError, Header, Metadata, one_line
from analysis.readers.front_matter import CONTENTS, bare_words
from analysis.readers.markup.blocks import Paragraphs, TextBlock, document_from

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *"""address article aside blockquote body caption center dd div dl dt figcaption figure footer
    header hgroup hr li main nav ol p pre section table tr ul""".split(),
}
_NO_TEXT = set("head title script style template noscript svg rt rp select button iframe".split())

# Roles are an element's classes, id, `epub:type` and ARIA role, in small letters.
_DROPPED = set("pagenum pageno pagenumber page-number pagebreak noteref fnanchor linenum".split())
_OUTSIDE = set(
    """toc contents landmarks loi lot page-list pagelist cover titlepage title-page halftitlepage
    imprint colophon uncopyright copyright-page index footnote footnotes endnote endnotes rearnote
    rearnotes transnote tnote sidenote pg-boilerplate pg-header pg-footer navigation""".split()
)
_LINES = {"line", "verse"}
_INDENTED_LINE = re.compile(r"i\d\d?")
_HIDDEN = re.compile(r"display\s*:\s*none")
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_SITE_NAME = re.compile(r"\s*\|\s*Project Gutenberg\Z")
# Column headings such as "CHAPTER" and "PAGE" come between the links of a list of contents.
_LONGEST_COLUMN_HEADING = 40
_LONGEST_ENTRY = 700


class _Context(NamedTuple):
    level: int = 0
    outside: bool = False
    verbatim: bool = False
    is_block: bool = False
    ends_line: bool = False


def read_html(text: str, *, fallback_title: str) -> Document:
    """The document in a web page."""
    root = parse_html(text)
    blocks = page_blocks(root)
    metas = {
        (meta.get("name") or "").lower(): one_line(meta.get("content") or "")
        for meta in find_all(root, "meta")
    }
    declared = Header(
        title=metas.get("dc.title", ""),
        # Project Gutenberg's `dc.creator` is a catalogue entry; its header has the plain name.
        author=metas.get("author", ""),
        language=attribute(root, "lang") or root.get("xml:lang") or metas.get("dc.language", ""),
        metadata=Metadata(),
    )
    titles = [one_line(block.text) for block in blocks if block.level == 1]
    in_head = _SITE_NAME.sub("", text_of(find(root, "title")))
    title = titles[0] if len(titles) == 1 else in_head
    return document_from(blocks, declared, fallback_title=title or fallback_title)


def parse_html(text: str) -> Element:
    """The root element of a page, read as leniently as a browser would."""
    # Old pages leave hundreds of tags open, and browsers show what follows the closing ones.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(_PAGE_END.sub("", text).encode() or b" ", parser)
    if parser.error_log.filter_from_fatals():
        raise FormatError("this HTML is broken or nested too deeply; save it again from a browser.")
    return etree.Element("html") if root is None else root


def page_blocks(root: Element) -> list[TextBlock]:
    """The page's paragraphs and headings, with contents, notes and the like marked as outside."""
    page = Paragraphs()
    contexts = [_Context()]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            _leave(page, contexts.pop(), contexts[-1])
            page.write(element.tail, verbatim=contexts[-1].verbatim)
            continue
        tag, roles = tag_of(element), _roles(element)
        is_dropped = _is_dropped(element, tag, roles)
        contexts.append(_Context() if is_dropped else _context(tag, roles, contexts[-1]))
        if contexts[-1].is_block:
            _close(page, contexts[-2])
        page.next.anchors += filter(None, [element.get("id"), element.get("name")])
        if is_dropped:
            walk.skip_subtree()
        else:
            _enter(page, element, contexts[-1])
    page.close()
    _mark_contents(page.blocks)
    return page.blocks


def _roles(element: Element) -> set[str]:
    names = ("class", "id", "role", "epub:type", "{http://www.idpf.org/2007/ops}type")
    words = " ".join(element.get(name, "") for name in names).lower().split()
    return {word.removeprefix("doc-") for word in words}


def _is_dropped(element: Element, tag: str, roles: set[str]) -> bool:
    if tag in _NO_TEXT or element.get("hidden") is not None:
        return True
    # A paragraph with the class `pagebreak` starts a new page; it is not the page's number.
    is_number = bool(roles & _DROPPED) and len(text_of(element)) <= len("[Page 1234]")
    return is_number or _HIDDEN.search(element.get("style", "")) is not None


def _context(tag: str, roles: set[str], outer: _Context) -> _Context:
    is_line = (tag == "div" and bool(roles & _LINES)) or any(map(_INDENTED_LINE.fullmatch, roles))
    is_apparatus = tag == "nav" or (bool(roles & _OUTSIDE) and tag not in ("a", "html"))
    # The lines of a heading make one block.
    is_block = tag in _BLOCKS and not is_line and not (outer.level and tag == "div")
    return _Context(
        level=_LEVELS.get(tag, 0 if is_block else outer.level),
        outside=outer.outside or (is_apparatus and is_block),
        verbatim=outer.verbatim or tag == "pre",
        is_block=is_block,
        ends_line=is_line or (tag in _BLOCKS and not is_block),
    )


def _enter(page: Paragraphs, element: Element, context: _Context) -> None:
    match tag_of(element):
        case "br":
            page.end_line()
        case "td" | "th":
            page.write(" ")
        case "img" if len(letter := element.get("alt", "")) == 1:
            page.write(letter)  # An illuminated capital.
        case "a" if element.get("href"):
            page.next.has_link = True
    page.write(element.text, verbatim=context.verbatim)


def _leave(page: Paragraphs, inner: _Context, outer: _Context) -> None:
    if inner.is_block:
        _close(page, inner)
    elif inner.ends_line and not outer.verbatim:
        page.end_line(unless_ended=True)


def _close(page: Paragraphs, context: _Context) -> None:
    page.close(level=context.level, outside=context.outside, verbatim=context.verbatim)


def _mark_contents(blocks: Sequence[TextBlock]) -> None:
    """The word `Contents` and the links below it, where no class says what they are."""
    start = None
    for index, block in enumerate(blocks):
        if len(block.text) <= _LONGEST_COLUMN_HEADING and re.fullmatch(
            CONTENTS, bare_words(block.text)
        ):
            # On its own, as a link, the word leads back to the list from a chapter.
            block.outside |= block.has_link
            start = None if block.has_link and not block.level else index
        elif start is None:
            continue
        elif block.has_link and not block.level and _is_list(block.text):
            for entry in blocks[start : index + 1]:
                entry.outside = True
            start = index + 1
        elif block.level or len(block.text) > _LONGEST_COLUMN_HEADING:
            start = None


def _is_list(text: str) -> bool:
    return max(map(len, text.split("\n"))) <= _LONGEST_ENTRY
