"""The reader for Final Draft's XML (`.fdx`)."""

import re
from collections.abc import Iterator

from lxml.etree import Element

from analysis.document.spans import Span
from analysis.readers.document import Composer, Document, FormatError, one_line
from analysis.readers.screenplays.elements import ElementKind, ScriptElement, as_screenplay
from analysis.readers.screenplays.lines import title_and_writer

_KINDS = {
    "scene heading": ElementKind.SCENE,
    "new act": ElementKind.PART,
    "character": ElementKind.CUE,
    "dialogue": ElementKind.DIALOGUE,
    "parenthetical": ElementKind.DIALOGUE,
    "lyrics": ElementKind.DIALOGUE,
    "singing": ElementKind.DIALOGUE,
}
# The writer's plans, which Final Draft does not print.
_UNPRINTED = re.compile(r"outline.*|note|summary")


def read_final_draft(root: Element, *, fallback_title: str) -> Document:
    """The screenplay in a Final Draft file, written out as plain text."""
    composer = Composer()
    page = root.findall("TitlePage/Content/Paragraph")
    for paragraph in page:
        composer.paragraph(_words(paragraph))
    start = composer.position
    elements = [_write(composer, style, words) for style, words in _paragraphs(root)]
    if not elements:
        raise FormatError("this Final Draft file has no script in it; save it again as a script.")

    centred = [paragraph for paragraph in page if paragraph.get("Alignment") == "Center"]
    title, author = title_and_writer(map(_words, centred or page))
    body = Span(start, composer.length)
    document = Document(composer.text, body, (), title or fallback_title, author, "", ())
    return as_screenplay(document, elements, document.text)


def _paragraphs(root: Element) -> Iterator[tuple[str, str]]:
    for outer in root.iterfind("Content/Paragraph"):
        for paragraph in [outer, *outer.iterfind("DualDialogue/Paragraph")]:
            style, words = paragraph.get("Type", "").lower(), _words(paragraph)
            if words and not _UNPRINTED.fullmatch(style):
                yield style, words


def _words(paragraph: Element) -> str:
    """Only its own runs of text, since notes and scene summaries nest paragraphs of theirs."""
    return one_line("".join(run.text or "" for run in paragraph.iterfind("Text")))


def _write(composer: Composer, style: str, words: str) -> ScriptElement:
    kind = _KINDS.get(style, ElementKind.ACTION)
    if style == "parenthetical" and not (words.startswith("(") and words.endswith(")")):
        words = f"({words.strip('()')})"
    # Final Draft shows these in capitals however they were typed.
    if style in ("scene heading", "character", "transition"):
        words = words.upper()
    composer.gap("\n" if kind is ElementKind.DIALOGUE else "\n\n")
    return ScriptElement(kind, composer.write(words), words)
