"""The parts of a screenplay, and the document that they make in any format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from analysis.document.spans import Span, trim
from analysis.readers.document import SCREENPLAY, Document, Script, Section, Speech, one_line
from analysis.readers.screenplays.lines import cast, place_of

# Readers work on a copy of the text with this over notes and page numbers, so offsets hold.
HIDDEN = "\0"

# Parentheticals, which may hold one more; an editor's brackets; whatever is hidden.
_UNSPOKEN = re.compile(r"\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)|\[[^\[\]]*+\]|\0+")


class ElementKind(Enum):
    """What a line of a screenplay is."""

    PART = auto()
    SCENE = auto()
    ACTION = auto()  # transitions and centred text too
    CUE = auto()
    CUE_ON_NEW_PAGE = auto()
    DIALOGUE = auto()


@dataclass(frozen=True)
class ScriptElement:
    """A line or a paragraph of a screenplay."""

    kind: ElementKind
    span: Span
    label: str = ""  # a heading or a cue, without markup


def hide(match: re.Match[str]) -> str:
    """As many `HIDDEN` as the match has characters."""
    return HIDDEN * len(match[0])


def as_screenplay(document: Document, elements: Sequence[ScriptElement], shown: str) -> Document:
    """The document with its scenes and script. `shown` is its text with `HIDDEN` over the rest."""
    return replace(
        document,
        form=SCREENPLAY,
        sections=_scenes(elements, document.body.end),
        script=_script(elements, shown),
    )


def _scenes(elements: Sequence[ScriptElement], end: int) -> tuple[Section, ...]:
    openings: list[tuple[int, str, str]] = []
    part = ""
    for element in elements:
        if element.kind is ElementKind.PART:
            part = one_line(element.label)
        elif element.kind is ElementKind.SCENE:
            openings.append((element.span.start, element.label, part))
    ends = [*(start for start, _, _ in openings[1:]), end]
    return tuple(
        Section(one_line(heading), Span(start, stop), part, place_of(heading))
        for (start, heading, part), stop in zip(openings, ends, strict=False)
    )


def _script(elements: Sequence[ScriptElement], shown: str) -> Script:
    said = [
        (cue, joins, [stretch for run in runs for stretch in _spoken(shown, run)])
        for cue, joins, runs in _turns(elements, shown)
    ]
    roles, name_of = cast([cue for cue, _, stretches in said if stretches])
    speeches: list[tuple[str, list[Span]]] = []
    for cue, joins, stretches in said:
        if not stretches or cue not in name_of:
            continue
        if joins and speeches and speeches[-1][0] == name_of[cue]:
            speeches[-1][1].extend(stretches)
        else:
            speeches.append((name_of[cue], stretches))
    return Script(roles, tuple(Speech(name, tuple(stretches)) for name, stretches in speeches))


def _turns(elements: Sequence[ScriptElement], shown: str) -> list[tuple[str, bool, list[Span]]]:
    """Each cue, whether only a page break parts it from the last speech, and its runs of lines."""
    turns: list[tuple[str, bool, list[Span]]] = []
    speaking = False
    for element in elements:
        if element.kind in (ElementKind.CUE, ElementKind.CUE_ON_NEW_PAGE):
            turns.append(
                (element.label, speaking and element.kind is ElementKind.CUE_ON_NEW_PAGE, [])
            )
            speaking = True
        elif element.kind is ElementKind.DIALOGUE and speaking:
            runs = turns[-1][2]
            if runs and not shown[runs[-1].end : element.span.start].replace(HIDDEN, "").strip():
                runs[-1] = Span(runs[-1].start, element.span.end)
            else:
                runs.append(element.span)
        else:
            speaking = False
    return turns


def _spoken(shown: str, run: Span) -> Iterator[Span]:
    start = run.start
    for cut, resume in [*(m.span() for m in _UNSPOKEN.finditer(shown, *run)), (run.end, run.end)]:
        stretch = trim(shown, Span(start, cut))
        if shown[stretch.start : stretch.end].strip("*_"):
            yield stretch
        start = resume
