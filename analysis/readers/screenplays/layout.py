"""Tell cues, dialogue and action apart by where they stand on the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from analysis.readers.screenplays.cues import is_transition, looks_like_cue, name_in
from analysis.readers.screenplays.elements import Element, Kind
from analysis.readers.screenplays.pages import Line
from analysis.readers.screenplays.scenes import before_first_shot, heading_in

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
class Layout:
    stepped: bool  # cues stand to the right of their dialogue
    action_margin: int | None  # if action stands to the left of dialogue
    spaced: bool  # a blank line follows each cue
    solid: bool  # no blank line comes before a cue
    regulars: frozenset[str] = frozenset()  # names that head more than one speech


def measure(lines: Sequence[Line]) -> Layout:
    pairs = [
        (index, lines[spoken])
        for index, line in enumerate(lines)
        if _cue_in(line) and (spoken := _first_spoken(lines, index)) is not None
    ]
    if not pairs:
        return Layout(stepped=False, action_margin=None, spaced=False, solid=False)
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
    return Layout(
        regulars=frozenset(name for name, count in names.items() if count > 1),
        stepped=stepped,
        action_margin=margin if stepped else None,
        spaced=sum(lines[index + 1].after_blank for index, _ in pairs) * 2 > len(pairs),
        solid=sum(lines[index].after_blank for index, _ in pairs) * 2 < len(pairs),
    )


def elements_of(lines: Sequence[Line], layout: Layout) -> Iterator[Element]:
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if heading := _heading(lines, index):
            yield Element(Kind.SCENE, line.span, heading)
        elif _is_cue(lines, index, layout):
            kind = Kind.CUE_ON_NEW_PAGE if line.on_new_page else Kind.CUE
            yield Element(kind, line.span, _cue_in(line))
            end = _end_of_speech(lines, index, layout)
            yield from (Element(Kind.DIALOGUE, said.span) for said in lines[index + 1 : end])
        else:
            yield Element(Kind.ACTION, line.span)
        index = end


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


def _is_cue(lines: Sequence[Line], index: int, layout: Layout) -> bool:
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


def _is_sign(lines: Sequence[Line], index: int, layout: Layout) -> bool:
    """Capitals that the action announces with "It reads:"."""
    announced = index > 0 and lines[index - 1].words.endswith(":")
    return announced and name_in(lines[index].words) not in layout.regulars


def _reads_as_action(line: Line) -> bool:
    """Only action names a shot, or has a person in capitals among ordinary words."""
    return bool(_ACTION.search(line.words)) and not line.words.isupper()


def _in_margin(line: Line, layout: Layout) -> bool:
    return layout.action_margin is not None and line.indent <= layout.action_margin


def _end_of_speech(lines: Sequence[Line], cue: int, layout: Layout) -> int:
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


def _goes_on(last: Line, line: Line, column: int, layout: Layout) -> bool:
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
