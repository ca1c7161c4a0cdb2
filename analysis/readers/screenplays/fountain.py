"""The reader for Fountain, the plain-text markup for screenplays (syntax 1.1).

The parsers on PyPI (screenplain, fountain-py, fountain-parser) return each element's cleaned text,
not its offsets in the file, and a speech must point into the file as it is.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from analysis.document.spans import Span, trim
from analysis.readers.document import Document, FormatError, one_line
from analysis.readers.screenplays.elements import (
    HIDDEN,
    ElementKind,
    ScriptElement,
    as_screenplay,
    hide,
)
from analysis.readers.screenplays.lines import in_capitals, name_in

_BONEYARD = re.compile(r"/\*(?:(?!\*/).)*+\*/", re.DOTALL)
_NOTE = re.compile(r"\[\[(?:(?!\]\]|\[\[|\n\n).)*+\]\]", re.DOTALL)
_SYNOPSIS = re.compile(r"^[ \t]*+=.*", re.MULTILINE)
_LYRIC_MARK = re.compile(r"^[ \t]*+~", re.MULTILINE)
_EMPHASIS = re.compile(r"\\([*_])|[*_]")
_HEADING = re.compile(r"(?:INT|EXT|EST|INT\.?/EXT|EXT\.?/INT|I\.?/E)[. ]", re.IGNORECASE)
_FORCED_HEADING = re.compile(r"\.[^\W_]")
_SCENE_NUMBER = re.compile(r"#[\w.-]+#$")
_TITLE_PAGE = re.compile(
    r"\s*+((?:[^\W\d][\w ]*+:(?:\n\n++(?=[ \t]++\S)|.*+\n?)(?:[ \t]++\S.*+\n?)*+)++)"
)
_FIELD = re.compile(r"^([^\W\d][\w ]*+):(.*+(?:\n++[ \t].*+)*+)", re.MULTILINE)
_KEYS = {"title", "credit", "author", "authors", "source", "draft date", "date", "contact"}
_KEYS |= {"written by", "copyright", "notes", "revision", "genre", "logline", "draft", "format"}
_WRITERS = ("author", "authors", "written by")
_MARKUP = re.compile(r"^(?:[@.!][A-Z]|> ?[A-Z]|#+ \w|\[\[|/\*)|[A-Z)] ?\^$", re.MULTILINE)

Line = tuple[Span, str]


def read_fountain(text: str, *, fallback_title: str) -> Document:
    """The screenplay in a Fountain file, whose text is kept as it is."""
    document = as_fountain(Document(text, Span(0, len(text)), (), fallback_title, "", "", ()))
    if not text[document.body.start :].strip():
        raise FormatError("this Fountain file has no script in it; save it again with its scenes.")
    return document


def has_markup(text: str) -> bool:
    """Whether the text has a title page or marks that only Fountain uses."""
    return bool(_title_page(text, 0)[0] or _MARKUP.search(text))


def as_fountain(document: Document) -> Document:
    """The document with its body read as Fountain."""
    shown = _shown(document.text[: document.body.end])
    fields, start = _title_page(shown.replace(HIDDEN, " "), document.body.start)
    titled = replace(
        document,
        body=Span(start, document.body.end),
        title=fields.get("title") or document.title,
        author=next(filter(None, map(fields.get, _WRITERS)), document.author),
    )
    elements = [element for block in _blocks(shown, start) for element in _elements(block)]
    return as_screenplay(titled, elements, shown)


def _shown(text: str) -> str:
    # Past the last closing mark, each opening would be a search to the end of the file.
    end = text.rfind("*/") + len("*/")
    shown = _BONEYARD.sub(hide, text[:end]) + text[end:]
    for pattern in (_NOTE, _SYNOPSIS, _LYRIC_MARK):
        shown = pattern.sub(hide, shown)
    return shown


def _title_page(text: str, start: int) -> tuple[dict[str, str], int]:
    """The fields, and where the script begins."""
    fields: dict[str, str] = {}
    # People leave blank lines among the fields, though the syntax ends the page at the first.
    while page := _TITLE_PAGE.match(text, start):
        more = {key.lower(): _plain(value) for key, value in _FIELD.findall(page[1])}
        if not _KEYS & more.keys():
            break
        fields, start = more | fields, page.end()
    return fields, start


def _plain(text: str) -> str:
    return one_line(_EMPHASIS.sub(r"\1", text.replace(HIDDEN, "")))


def _blocks(shown: str, start: int) -> Iterator[list[Line]]:
    """The runs of lines between blank ones."""
    block: list[Line] = []
    for line in shown[start:].split("\n"):
        if words := line.replace(HIDDEN, "").strip():
            block.append((trim(shown, Span(start, start + len(line))), words))
        elif block and HIDDEN not in line and not _holds_speech_open(line, block):
            yield block
            block = []
        start += len(line) + 1
    if block:
        yield block


def _holds_speech_open(blank: str, block: list[Line]) -> bool:
    return blank == "  " and len(block) > 1 and _is_cue(block[0][1])


def _elements(block: list[Line]) -> Iterator[ScriptElement]:
    for index, (span, line) in enumerate(block):
        if line.startswith("#"):
            is_top = not line.startswith("##")
            yield ScriptElement(
                ElementKind.PART if is_top else ElementKind.ACTION, span, _plain(line.lstrip("#"))
            )
        elif heading := _heading(line):
            yield ScriptElement(ElementKind.SCENE, span, heading)
        elif _is_cue(line) and index + 1 < len(block):
            yield ScriptElement(ElementKind.CUE, span, _plain(line.removeprefix("@")))
            for said, words in block[index + 1 :]:
                yield ScriptElement(
                    ElementKind.ACTION if words.startswith(">") else ElementKind.DIALOGUE, said
                )
            return
        else:
            yield ScriptElement(ElementKind.ACTION, span)
            if not line.endswith("TO:"):
                return


def _heading(line: str) -> str:
    if _FORCED_HEADING.match(line) or _HEADING.match(_plain(line)):
        return _SCENE_NUMBER.sub("", _plain(line).removeprefix(".")).strip()
    return ""


def _is_cue(line: str) -> bool:
    if line.startswith(("!", ">", "#")) or _heading(line) or line.endswith(("TO:", "FADE IN:")):
        return False
    return line.startswith("@") or in_capitals(name_in(_plain(line)))
