"""The reader for Word's DOCX files."""

import re

from lxml import etree
from lxml.etree import Element

from analysis.readers.archives import Package
from analysis.readers.decoding import attribute, find, find_all, parse_xml, tag_of, text_of
from analysis.readers.document import Document, Header, Metadata, one_line
from analysis.readers.markup.blocks import Paragraphs, TextBlock, document_from

# Word stores the names of its own styles in English, whatever its language.
_HEADING = re.compile(r"heading ?([1-9])")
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
        attribute(style, "styleId"): attribute(find(style, "name"), "val")
        for style in find_all(_optional(package, "word/styles.xml"), "style")
    }
    page = Paragraphs()
    styled: dict[str, str] = {}
    walk = etree.iterwalk(parse_xml(package.read(part)), events=("start", "end"))
    for event, element in walk:
        if event == "end" and tag_of(element) == "p":
            style = attribute(element.find("{*}pPr/{*}pStyle"), "val")
            style = styles.get(style, style).lower()
            if block := _close(page, style):
                styled.setdefault(style, one_line(block.text))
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
    else:
        page.write(element.text if tag == "t" else _CHARACTERS.get(tag))


def _close(page: Paragraphs, style: str) -> TextBlock | None:
    heading, before = _HEADING.fullmatch(style), len(page.blocks)
    page.close(level=int(heading[1]) if heading else 0, outside=bool(_APPARATUS.fullmatch(style)))
    return page.blocks[-1] if len(page.blocks) > before else None
