"""Collect the inline text of a marked-up file into paragraphs, with what the markup says of it."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from analysis.document.spans import Span

# What the markup may say of a stretch of text, and the value that goes with it.
NOTE_LINK = "note link"  # the anchor that it leads to
SAID = "said"  # the speaker's name in prose, if it is given
PERSONA = "persona"  # a speaker's name, in a play's table
LINE = "line"  # the speech beside that name
DIRECTION = "direction"
BOLD = "bold"

_SPACE = re.compile(r"[ \t\r\n\f]+")
# Hints for typesetting, such as soft hyphens and word joiners, would split words in two.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060\ufeff]")
_numbers = count(1)


class Mark(NamedTuple):
    """A stretch of a block's text. The parts of one element in several blocks share `number`."""

    span: Span
    role: str
    value: str
    number: int


@dataclass(eq=False)
class TextBlock:
    """A paragraph or a heading."""

    text: str
    level: int = 0  # of a heading; 0 for running text
    outside: bool = False  # an imprint, a list of contents, a note
    skip: str = ""  # why it is not the story, though it stands inside the body
    has_link: bool = False
    is_centred: bool = False
    starts_page: bool = False
    anchors: list[str] = field(default_factory=list)
    opens: tuple[int, str] | None = None  # the level and title of a division that starts here
    marks: list[Mark] = field(default_factory=list)

    @property
    def is_bold(self) -> bool:
        bold = (self.text[slice(*mark.span)] for mark in self.marks if mark.role == BOLD)
        return _letters("".join(bold)) >= _letters(self.text)


class Paragraphs:
    """Collects inline text into blocks."""

    def __init__(self) -> None:
        self.blocks: list[TextBlock] = []
        self.next = TextBlock("")
        self._parts: list[str] = []
        # White space is tidied when a block closes, so until then marks count only letters.
        self._letters = 0
        self._open: list[Mark] = []

    @property
    def is_empty(self) -> bool:
        """Whether the present paragraph has no text yet."""
        return not self._letters

    def write(self, text: str | None, *, verbatim: bool = False) -> None:
        if text:
            self._parts.append(_INVISIBLE.sub("", text if verbatim else _SPACE.sub(" ", text)))
            self._letters += _letters(self._parts[-1])

    def end_line(self, *, unless_ended: bool = False) -> None:
        while unless_ended and self._parts and self._parts[-1].isspace():
            self._parts.pop()
        self._parts.append("\n")

    def begin_mark(self, role: str, value: str = "") -> None:
        self._open.append(Mark(Span(self._letters, 0), role, value, next(_numbers)))

    def end_mark(self) -> None:
        """End the mark that began last."""
        self._keep(self._open.pop())

    def close(self, *, level: int = 0, outside: bool = False, verbatim: bool = False) -> None:
        """End the paragraph. If it is empty, its anchors wait for the next."""
        text, self._parts = "".join(self._parts), []
        for mark in self._open:
            self._keep(mark)
        self._open = [mark._replace(span=Span(0, 0)) for mark in self._open]
        self._letters = 0
        if not text.strip():
            self.next.has_link = False
            return
        if verbatim:
            text = text.lstrip("\r\n").rstrip()
        else:
            text = "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))
            text = re.sub(r"\n\n+", "\n" if level else "\n\n", text)
        places = [letter.start() for letter in re.finditer(r"\S", text)] if self.next.marks else []
        marks = [
            mark._replace(span=Span(places[mark.span.start], places[mark.span.end - 1] + 1))
            for mark in self.next.marks
        ]
        self.blocks.append(replace(self.next, text=text, level=level, outside=outside, marks=marks))
        self.next = TextBlock("")

    def _keep(self, mark: Mark) -> None:
        if self._letters > mark.span.start:
            self.next.marks.append(mark._replace(span=Span(mark.span.start, self._letters)))


def _letters(text: str) -> int:
    return sum(map(len, text.split()))
