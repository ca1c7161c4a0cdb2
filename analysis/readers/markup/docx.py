"""The reader for Word's DOCX files."""

import re

from lxml import etree
from lxml.etree import Element

from analysis.document.spans import Span
from analysis.readers.archives import Package
from analysis.readers.decoding import attribute, find, find_all, parse_xml, tag_of, text_of
from analysis.readers.document import Document, Header, Metadata, one_line
from analysis.readers.markup.blocks import document_from
from analysis.readers.markup.paragraphs import BOLD, Mark, Paragraphs, TextBlock

# Word stores the names of its own styles in English, whatever its language.
_HEADING = re.compile(r"heading ?([1-9])|chapter ?(?:title|heading|head)?")
_APPARATUS = re.compile(r"toc ?(?:\d|heading)|title|subtitle|author|date")
# Tracked deletions, text boxes and the second copy that Word keeps of a drawing.
_DROPPED = {"del", "moveFrom", "drawing", "pict", "AlternateContent", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": " ", "noBreakHyphen": "-"}


def main_part(package: Package) -> str:
    """The name of the part with the text, if this is a Word file. Word online adds a 2."""
    return next(
        (name for name in ("word/document.xml", "word/document2.xml") if name in package), ""
    )


def read_docx(package: Package, part: str, *, fallback_title: str) -> Document:
    """The document in a Word file, whose text is in `part`."""
    styles = {
        attribute(style, "styleId"): style
        for style in find_all(_optional(package, "word/styles.xml"), "style")
    }
    page = Paragraphs()
    styled: dict[str, str] = {}
    walk = etree.iterwalk(parse_xml(package.read(part)), events=("start", "end"))
    for event, element in walk:
        if event == "end" and tag_of(element) == "p":
            key = attribute(element.find("{*}pPr/{*}pStyle"), "val")
            style = (attribute(find(styles.get(key), "name"), "val") or key).lower()
            if block := _close(page, style, element, styles.get(key)):
                styled.setdefault(style, one_line(block.text))
        elif tag_of(element) == "r" and _is_on(element, "rPr/{*}b"):
            if event == "start":
                page.begin_mark(BOLD)
            else:
                page.end_mark()
        elif event == "start" and tag_of(element) in _DROPPED:
            walk.skip_subtree()
        elif event == "start":
            _write(page, element)
    properties = _optional(package, "docProps/core.xml")
    title = text_of(find(properties, "title"))
    declared = Header(
        title=styled.get("title", title),
        # Word fills in whoever typed the file, so the name counts only if a title was entered too.
        author=styled.get("author", text_of(find(properties, "creator")) if title else ""),
        language=text_of(find(properties, "language")),
        metadata=Metadata(),
    )
    return document_from(page.blocks, declared, fallback_title=fallback_title)


def _optional(package: Package, name: str) -> Element | None:
    return parse_xml(package.read(name)) if name in package else None


def _write(page: Paragraphs, element: Element) -> None:
    tag = tag_of(element)
    if tag in ("br", "cr"):
        page.end_line()
        page.next.starts_page |= attribute(element, "type") == "page" and page.is_empty
    else:
        page.write(element.text if tag == "t" else _CHARACTERS.get(tag))


def _close(
    page: Paragraphs, name: str, paragraph: Element, style: Element | None
) -> TextBlock | None:
    """End a paragraph, with the formats that it or its style sets, and return it unless empty."""
    heading, before = _HEADING.fullmatch(name), len(page.blocks)
    setters = [paragraph] if style is None else [paragraph, style]
    aligned = (attribute(one.find("{*}pPr/{*}jc"), "val") for one in setters)
    page.next.is_centred = next(filter(None, aligned), "") == "center"
    page.next.starts_page |= any(_is_on(one, "pPr/{*}pageBreakBefore") for one in setters)
    page.next.skip = "caption" if name == "caption" else ""
    level = int(heading[1] or 1) if heading else 0
    page.close(level=level, outside=bool(_APPARATUS.fullmatch(name)))
    if len(page.blocks) == before:
        return None
    block = page.blocks[-1]
    if style is not None and _is_on(style, "rPr/{*}b"):
        block.marks.append(Mark(Span(0, len(block.text)), BOLD, "", 0))
    return block


def _is_on(element: Element, path: str) -> bool:
    setting = element.find("{*}" + path)
    return setting is not None and attribute(setting, "val") not in ("0", "false")
