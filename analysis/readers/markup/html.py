"""The reader for web pages, and for the pages of an EPUB."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from lxml import etree
from lxml.etree import Element

from analysis.document.spans import Span
from analysis.readers.decoding import attribute, find, find_all, tag_of, text_of
from analysis.readers.document import Document, FormatError, Header, Metadata, one_line
from analysis.readers.front_matter import CONTENTS, bare_words
from analysis.readers.headings import find_headings
from analysis.readers.markup import paragraphs, web_pages
from analysis.readers.markup.blocks import document_from
from analysis.readers.markup.paragraphs import Paragraphs, TextBlock

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *"""address article aside blockquote body caption center dd div dl dt figcaption figure footer
    header hgroup hr li main nav ol p pre section table tr ul""".split(),
}
_NO_TEXT = set("head title script style template noscript svg rt rp select button iframe".split())

# These are among an element's `web_pages.roles_of`.
_DROPPED = set(
    """pagenum pageno pagenumber page-number pagebreak noteref fnanchor linenum
    comment-marker num-comment""".split()
)
_OUTSIDE = set(
    """toc contents landmarks loi lot page-list pagelist cover titlepage title-page halftitlepage
    imprint colophon uncopyright copyright-page index footnote footnotes endnote endnotes rearnote
    rearnotes transnote tnote sidenote pg-boilerplate pg-header pg-footer navigation
    dedication acknowledgments acknowledgements contributors other-credits seriespage""".split()
)
_LINES = {"line", "verse"}
_INDENTED_LINE = re.compile(r"i\d\d?")
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[*†‡§]{1,3}|[a-z])[\])]?")
_WORD_END = re.compile(r"[^\W\d][.,;!?”’\"]{0,2}\Z")
_CENTRED = re.compile(r"(?i)\bcent(?:er|re)")
_BOLD = re.compile(r"(?i)\bbold\b|font-weight\s*:\s*[6-9]00")
_DIRECTION = re.compile(r"stage|direction|didascali")
_HIDDEN = re.compile(r"display\s*:\s*none")
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_SITE_NAME = re.compile(r"\s*\|\s*Project Gutenberg\Z")
# Column headings such as "CHAPTER" and "PAGE" come between the links of a list of contents.
_LONGEST_COLUMN_HEADING = 40
_LONGEST_ENTRY = 700
_LONGEST_PERSONA = 50
_ROUND_THE_STORY = "site"


class _Context(NamedTuple):
    level: int = 0
    outside: bool = False
    verbatim: bool = False
    is_block: bool = False
    ends_line: bool = False
    skip: str = ""
    is_centred: bool = False
    is_marked: bool = False
    on_site: bool = False


def read_html(text: str, *, fallback_title: str) -> Document:
    """The document in a web page."""
    root = parse_html(text)
    story = web_pages.story_elements(root)
    on_site = bool(story) or web_pages.is_site(root)
    blocks = page_blocks(root, story, () if story else web_pages.wrappers(root), on_site=on_site)
    own_title, own_author = web_pages.title_and_author(root) if on_site else ("", "")
    metas = {
        (meta.get("name") or "").lower(): one_line(meta.get("content") or "")
        for meta in find_all(root, "meta")
    }
    declared = Header(
        title=metas.get("dc.title", ""),
        # Project Gutenberg's `dc.creator` is a catalogue entry; its header has the plain name.
        author=own_author or metas.get("author", ""),
        language=attribute(root, "lang") or root.get("xml:lang") or metas.get("dc.language", ""),
        metadata=Metadata(),
    )
    titles = [one_line(block.text) for block in blocks if block.level == 1]
    in_head = _SITE_NAME.sub("", text_of(find(root, "title")))
    title = titles[0] if len(titles) == 1 else in_head
    # Without a story's element, the page's own title counts only if the site's stands beside it.
    title = own_title if story or (on_site and own_title != in_head) else title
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


def page_blocks(
    root: Element,
    story: Sequence[Element] = (),
    wrappers: Container[Element] = (),
    *,
    on_site: bool = False,
) -> list[TextBlock]:
    """The page's paragraphs and headings, with contents, notes and the like marked.

    If the `story` is known to be in certain elements, all else but its headings is skipped.
    The classes of `wrappers` are disregarded.
    """
    page, holders = Paragraphs(), set(story)
    contexts = [_Context(skip=_ROUND_THE_STORY if story else "", on_site=on_site)]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            _leave(page, contexts.pop(), contexts[-1])
            page.write(element.tail, verbatim=contexts[-1].verbatim)
            continue
        tag = tag_of(element)
        roles = set() if element in wrappers else web_pages.roles_of(element)
        is_dropped = _is_dropped(element, tag, roles)
        outer = contexts[-1]._replace(skip="") if element in holders else contexts[-1]
        mark = None if is_dropped else _mark(element, tag, roles)
        inner = _Context() if is_dropped else _context(element, tag, roles, outer)
        contexts.append(inner._replace(is_marked=mark is not None))
        if inner.is_block:
            _close(page, contexts[-2])
        if mark:
            page.begin_mark(*mark)
        page.next.anchors += filter(None, [element.get("id"), element.get("name")])
        if is_dropped:
            walk.skip_subtree()
        else:
            _enter(page, element, contexts[-1])
    _close(page, contexts[0])
    _mark_contents(page.blocks)
    _keep_chapter_headings(page.blocks)
    return page.blocks


def _is_dropped(element: Element, tag: str, roles: set[str]) -> bool:
    if tag in _NO_TEXT or element.get("hidden") is not None:
        return True
    # A paragraph with the class `pagebreak` starts a new page; it is not the page's number.
    is_number = bool(roles & _DROPPED) and len(text_of(element)) <= len("[Page 1234]")
    return is_number or _HIDDEN.search(element.get("style", "")) is not None


def _mark(element: Element, tag: str, roles: set[str]) -> tuple[str, str] | None:
    """The role and value of what the element says of its text."""
    if tag == "a" and "#" in element.get("href", "") and _is_note_mark(element):
        return paragraphs.NOTE_LINK, element.get("href", "").rpartition("#")[2]
    if tag in ("td", "th") and (row := element.getparent()) is not None and len(row) == 2:
        name = text_of(row[0])
        if 0 < len(name) <= _LONGEST_PERSONA and name[0].isupper():
            return paragraphs.PERSONA if element is row[0] else paragraphs.LINE, ""
    if any(map(_DIRECTION.search, roles)):
        return paragraphs.DIRECTION, ""
    is_bold = tag in ("b", "strong") or _BOLD.search(_styling(element))
    return (paragraphs.BOLD, "") if is_bold else None


def _is_note_mark(link: Element) -> bool:
    """A number or a sign that is raised, in brackets or set close against a word."""
    words, above = text_of(link), link.getparent()
    is_raised = find(link, "sup") is not None or (above is not None and tag_of(above) == "sup")
    earlier = link.getprevious()
    before = earlier.tail if earlier is not None else above.text if above is not None else ""
    is_close = words.isdigit() and _WORD_END.search((before or "")[-3:]) is not None
    return bool(_NOTE_MARK.fullmatch(words)) and (is_raised or is_close or not words.isalnum())


def _styling(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("class", "style", "align"))


def _context(element: Element, tag: str, roles: set[str], outer: _Context) -> _Context:
    is_line = (tag == "div" and bool(roles & _LINES)) or any(map(_INDENTED_LINE.fullmatch, roles))
    is_banner = outer.on_site and tag == "header" and len(find_all(element, "li/a")) > 1
    is_apparatus = (
        tag == "nav" or is_banner or (bool(roles & _OUTSIDE) and tag not in ("a", "html"))
    )
    # The lines of a heading make one block.
    is_block = tag in _BLOCKS and not is_line and not (outer.level and tag == "div")
    return _Context(
        level=_LEVELS.get(tag, 0 if is_block else outer.level),
        outside=outer.outside or (is_apparatus and is_block),
        verbatim=outer.verbatim or tag == "pre",
        is_block=is_block,
        ends_line=is_line or (tag in _BLOCKS and not is_block),
        skip=(is_block and web_pages.skip_reason(tag, roles, on_site=outer.on_site)) or outer.skip,
        # A footer inside a quotation is a letter's signature.
        on_site=outer.on_site and tag != "blockquote",
        is_centred=outer.is_centred or bool(_CENTRED.search(f"{tag} {_styling(element)}")),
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
    if inner.is_marked:
        page.end_mark()
    if inner.is_block:
        _close(page, inner)
    elif inner.ends_line and not outer.verbatim:
        page.end_line(unless_ended=True)


def _close(page: Paragraphs, context: _Context) -> None:
    page.next.skip, page.next.is_centred = context.skip, context.is_centred
    page.close(level=context.level, outside=context.outside, verbatim=context.verbatim)


def _keep_chapter_headings(blocks: Sequence[TextBlock]) -> None:
    """A site sets a chapter's heading outside the element that holds the chapter."""
    story = [index for index, block in enumerate(blocks) if not (block.skip or block.outside)]
    for previous, index in pairwise([-1, *story]):
        above = [one for one in blocks[previous + 1 : index] if one.skip == _ROUND_THE_STORY]
        headings = [one for one in above if one.level and not one.outside]
        numbered = [one for one in headings if find_headings(one.text, Span(0, len(one.text)))]
        # Above the first chapter, a heading with no number may be the site's or the story's.
        is_series = previous >= 0 or len(story) < story[-1] - index + 1
        for heading in (numbered or (headings if is_series else []))[-1:]:
            heading.skip = ""
    for block in blocks:
        block.skip = "other" if block.skip == _ROUND_THE_STORY else block.skip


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
