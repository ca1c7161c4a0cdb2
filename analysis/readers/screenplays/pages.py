"""The lines of a typed script, less what belongs to the page: numbers, headers, revision marks."""

import re
from collections import Counter
from dataclasses import dataclass

from analysis.document.spans import Span
from analysis.readers.screenplays.cues import LONGEST_CUE, looks_like_cue
from analysis.readers.screenplays.elements import HIDDEN, hide
from analysis.readers.screenplays.scenes import heading_in

_REVISION_MARK = re.compile(r"(?<!\S)\*++(?=[ \t]*+$)", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)?[-(\[?]? ?\d{1,3}[a-z]?\.? ?[-)\]?]?", re.IGNORECASE)
_NUMBER = r"[A-Z]?\d{1,4}[A-Z]?\.?"
_PAGE_TURN = re.compile(
    rf"(?:{_NUMBER} )?(?:\( ?(?i:MORE|CONTINUED) ?\):?|CONTINUED:?|-MORE-)"
    rf"(?: \(\d+\))?(?: {_NUMBER})?"
)
_HEADER = re.compile(r".*\S {4,}(?i:page )?\d{1,3}[A-Z]?\.$|.*\b(?i:rev)\w*\.? .*\d/\d+/\d\d")
_DIGITS = re.compile(r"\d+")
# Twice beside a page number may be chance.
_FEWEST_HEADERS = 3


@dataclass(frozen=True)
class Line:
    span: Span
    words: str
    indent: int
    after_blank: bool
    on_new_page: bool


def typed_lines(text: str, body: Span) -> tuple[list[Line], str]:
    """The body's lines, and the text with everything else in the body hidden."""
    rows = _REVISION_MARK.sub(hide, text[body.start : body.end]).split("\n")
    bare = [row.replace(HIDDEN, " ") for row in rows]
    furniture = _furniture(bare)
    lines: list[Line] = []
    start, after_blank, on_new_page = body.start, True, False
    for index, row in enumerate(bare):
        on_new_page |= index in furniture or "\f" in row
        if index in furniture:
            rows[index] = HIDDEN * len(row)
        elif words := row.strip():
            first = start + len(row) - len(row.lstrip())
            span = Span(first, first + len(words))
            lines.append(Line(span, words, _indent(row), after_blank, on_new_page))
            after_blank = on_new_page = False
        else:
            after_blank = True
        start += len(row) + 1
    return lines, text[: body.start] + "\n".join(rows)


def _indent(row: str) -> int:
    return len(row[: len(row) - len(row.lstrip())].replace("\f", "").expandtabs())


def _furniture(rows: list[str]) -> set[int]:
    filled = [index for index, row in enumerate(rows) if row.strip()]
    found: set[int] = set()
    for before, index in zip([-1, *filled], filled, strict=False):
        words = " ".join(rows[index].split())
        if len(words) > LONGEST_CUE or heading_in(words):
            continue
        if _PAGE_NUMBER.fullmatch(words):
            if before < 0 or before in found or not _is_spoken_number(rows, before, index):
                found.add(index)
        elif _PAGE_TURN.fullmatch(words) or _HEADER.match(rows[index].strip()[: 2 * LONGEST_CUE]):
            found.add(index)
    return found | _running_headers(rows, filled, found) | _between_pages(rows, filled, found)


def _between_pages(rows: list[str], filled: list[int], found: set[int]) -> set[int]:
    """Lines that stand between the foot of one page and the number of the next."""
    return {
        index
        for before, index, after in zip(filled, filled[1:], filled[2:], strict=False)
        if rows[before].strip() in ("(MORE)", "(CONTINUED)") and after in found
    }


def _is_spoken_number(rows: list[str], before: int, index: int) -> bool:
    follows = before == index - 1 or looks_like_cue(rows[before].strip())
    return follows and _indent(rows[index]) <= _indent(rows[before])


def _running_headers(rows: list[str], filled: list[int], found: set[int]) -> set[int]:
    """Lines that recur, and only ever at a page break."""
    shapes = {index: _DIGITS.sub("", " ".join(rows[index].split())) for index in filled}
    at_break = {
        index
        for before, index, after in zip([-1, *filled], filled, [*filled[1:], -1], strict=False)
        if (before in found or after in found or "\f" in rows[index])
        and (before != index - 1 or before in found or "\f" in rows[index])
        and not _opens_speech(rows[index], rows[after] if after not in found else "")
        and not heading_in(rows[index].strip())
    }
    everywhere, there = Counter(shapes.values()), Counter(shapes[index] for index in at_break)
    return {
        index
        for index in at_break
        # One more, since the title that heads each page is on the title page too.
        if there[shapes[index]] >= max(_FEWEST_HEADERS, everywhere[shapes[index]] - 1)
        and not shapes[index].endswith((".", "?", "!", ")"))
    }


def _opens_speech(row: str, following: str) -> bool:
    return bool(following) and looks_like_cue(row.strip()) and _indent(row) > 0
