"""Tell a typed script's cues, dialogue and action apart by where they stand on the page.

What belongs to the page itself is hidden first: numbers, running headers and revision marks.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from analysis.document.spans import Span
from analysis.readers.screenplays.elements import HIDDEN, ElementKind, ScriptElement, hide
from analysis.readers.screenplays.lines import (
    LONGEST_CUE,
    before_first_shot,
    heading_in,
    is_transition,
    looks_like_cue,
    name_in,
)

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

_COLUMN_GAP = re.compile(r"\s{5,}|\t+")
_ACTION = re.compile(
    r"^(?:\S+ ){0,2}(?i:shot|close-?up|(?:cut|dissolve|wipe) to|fade[ -]\w+)[:.]|\b[A-Z]{3,}\b(?!!)"
)
_ADDRESS = re.compile(r"\b(?:I|[Yy]our?|[Mm]y|me)\b|\?")
_SENTENCE_ENDS = (".", "!", "?", '"', "”", ")", "]", "-", "—", "\x97")
# A scan or a conversion moves a line by a column.
_SLACK = 1
# The dialogue column is narrow, so a parenthetical can take several lines.
_LONGEST_PARENTHETICAL = 6
# A heading that runs on into its first shot has ended by then.
_HEADING_LINES = 3


@dataclass(frozen=True)
class Line:
    """A line that is not blank."""

    span: Span
    words: str
    indent: int
    after_blank: bool
    on_new_page: bool


@dataclass(frozen=True)
class PageLayout:
    """How one script sets out its cues and dialogue."""

    stepped: bool  # cues stand to the right of their dialogue
    action_margin: int | None  # if action stands to the left of dialogue
    spaced: bool  # a blank line follows each cue
    solid: bool  # no blank line comes before a cue
    regulars: frozenset[str] = frozenset()  # names that head more than one speech


def typed_lines(text: str, body: Span) -> tuple[list[Line], str]:
    """The body's lines, and the text with everything else in the body hidden."""
    rows = _REVISION_MARK.sub(hide, text[body.start : body.end]).split("\n")
    bare = [row.replace(HIDDEN, " ") for row in rows]
    furniture = _page_furniture(bare)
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


def measure_layout(lines: Sequence[Line]) -> PageLayout:
    """The layout that most of the script's cues have."""
    pairs = [
        (index, lines[spoken])
        for index, line in enumerate(lines)
        if _cue_in(line) and (spoken := _first_spoken(lines, index)) is not None
    ]
    if not pairs:
        return PageLayout(stepped=False, action_margin=None, spaced=False, solid=False)
    steps = [said.indent for index, said in pairs if lines[index].indent > said.indent + _SLACK]
    # Shots and shouts in capitals can outnumber the cues.
    stepped = len(steps) * 3 > len(pairs)
    dialogue = median_low(steps if stepped else [said.indent for _, said in pairs])
    # Scene numbers stand to the left of the action.
    margins = Counter(
        line.indent
        for line in lines
        if line.indent < dialogue - _SLACK and not line.words[0].isdigit()
    )
    # A third of the way in leaves room for action that drifts and for dual dialogue's left column.
    margin = (dialogue + 2 * margins.most_common(1)[0][0]) // 3 if margins else None
    names = Counter(name_in(lines[index].words) for index, _ in pairs)
    return PageLayout(
        regulars=frozenset(name for name, count in names.items() if count > 1),
        stepped=stepped,
        action_margin=margin if stepped else None,
        spaced=sum(lines[index + 1].after_blank for index, _ in pairs) * 2 > len(pairs),
        solid=sum(lines[index].after_blank for index, _ in pairs) * 2 < len(pairs),
    )


def elements_of(lines: Sequence[Line], layout: PageLayout) -> Iterator[ScriptElement]:
    """An element for each line, in order."""
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if heading := _heading(lines, index):
            yield ScriptElement(ElementKind.SCENE, line.span, heading)
        elif _is_cue(lines, index, layout):
            kind = ElementKind.CUE_ON_NEW_PAGE if line.on_new_page else ElementKind.CUE
            yield ScriptElement(kind, line.span, _cue_in(line))
            end = _end_of_speech(lines, index, layout)
            yield from (
                ScriptElement(ElementKind.DIALOGUE, said.span) for said in lines[index + 1 : end]
            )
        else:
            yield ScriptElement(ElementKind.ACTION, line.span)
        index = end


def _indent(row: str) -> int:
    return len(row[: len(row) - len(row.lstrip())].replace("\f", "").expandtabs())


def _page_furniture(rows: list[str]) -> set[int]:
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


def _heading(lines: Sequence[Line], index: int) -> str:
    heading = heading_in(lines[index].words)
    if not heading.startswith(("Int.", "Ext.")):
        return heading
    for line in lines[index + 1 : index + _HEADING_LINES]:
        if line.after_blank or line.words.isupper() or heading_in(line.words):
            break
        heading += " " + line.words.replace("\x97", "—")
    return before_first_shot(heading)


def _cue_in(line: Line) -> str:
    """Two cues side by side make one, since their columns cannot be put one after the other."""
    columns = [column for column in _COLUMN_GAP.split(line.words) if not column.startswith("(")]
    is_cue = all(map(looks_like_cue, columns)) and not line.words.startswith("(")
    return " and ".join(columns) if is_cue and not heading_in(line.words) else ""


def _first_spoken(lines: Sequence[Line], cue: int) -> int | None:
    """The index of the first line past any parentheticals, or of those if nothing follows."""
    depth = 0
    for index in range(cue + 1, min(cue + 2 + _LONGEST_PARENTHETICAL, len(lines))):
        words = lines[index].words
        if depth <= 0 and not (words.startswith("(") and ")" not in words[:-1]):
            return index
        depth += words.count("(") - words.count(")")
    return cue + 1 if cue + 1 < len(lines) else None


def _is_cue(lines: Sequence[Line], index: int, layout: PageLayout) -> bool:
    line = lines[index]
    if not _cue_in(line) or (spoken := _first_spoken(lines, index)) is None:
        return False
    said = lines[spoken]
    if heading_in(said.words):
        return False
    if layout.stepped:
        return line.indent > said.indent + _SLACK and not _in_margin(said, layout)
    if not (line.after_blank or line.on_new_page or layout.solid):
        return False
    if layout.spaced:
        return not (_cue_in(said) and said.words[-1].isalpha()) and not _is_sign(
            lines, index, layout
        )
    return not lines[index + 1].after_blank or lines[index + 1].on_new_page


def _is_sign(lines: Sequence[Line], index: int, layout: PageLayout) -> bool:
    """Capitals that the action announces with "It reads:"."""
    announced = index > 0 and lines[index - 1].words.endswith(":")
    return announced and name_in(lines[index].words) not in layout.regulars


def _reads_as_action(line: Line) -> bool:
    """Only action names a shot, or has a person in capitals among ordinary words."""
    return bool(_ACTION.search(line.words)) and not line.words.isupper()


def _in_margin(line: Line, layout: PageLayout) -> bool:
    return layout.action_margin is not None and line.indent <= layout.action_margin


def _end_of_speech(lines: Sequence[Line], cue: int, layout: PageLayout) -> int:
    first = _first_spoken(lines, cue) or cue + 1
    for index in range(cue + 1, len(lines)):
        line = lines[index]
        if index <= first and (layout.spaced or line.on_new_page or not line.after_blank):
            continue
        if heading_in(line.words) or is_transition(line.words) or _is_cue(lines, index, layout):
            return index
        if not _goes_on(lines[index - 1], line, lines[first].indent, layout):
            return index
    return len(lines)


def _goes_on(last: Line, line: Line, column: int, layout: PageLayout) -> bool:
    if _in_margin(line, layout):
        return False
    if not line.after_blank:
        return layout.stepped or not layout.solid or line.indent >= column - _SLACK
    if layout.action_margin is not None:
        return abs(line.indent - column) <= _SLACK or line.words.startswith("(")
    if layout.spaced and line.words.startswith("("):
        return True
    if layout.spaced and last.words.endswith(")"):
        return not _reads_as_action(line)
    return line.on_new_page and _carries_over(last, line)


def _carries_over(last: Line, line: Line) -> bool:
    """Whether a page that opens with no cue opens with the rest of a speech."""
    if line.words[0].islower() or not last.words.endswith(_SENTENCE_ENDS):
        return True
    return bool(_ADDRESS.search(line.words)) and not _reads_as_action(line)
