"""The `Document` that every reader returns, whatever the format, and helpers for building one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from analysis.document.masking import mask
from analysis.document.spans import Span
from analysis.errors import UserError

PROSE, PLAY, SCREENPLAY = FORMS = ("prose", "play", "screenplay")
SKIP_REASONS = ("running_head", "page_number", "signature", "note", "caption", "contents", "other")
# Invisible, but part of the spelling of Persian and Indic words.
_JOINERS = "\u200c\u200d"

_ASIDE = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]|,? \d{3,4}\??[-–].*")
_BIRTH = re.compile(r"(?<!\d)(\d{3,4})\?? ?[-–]")
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|fils|père)\.?", re.IGNORECASE)


class ReadError(UserError):
    """A file that cannot be read as a book. The message begins with the file's name."""


class FormatError(UserError):
    """A reader's error. Its message is to follow the file's name and a colon."""


@dataclass(frozen=True)
class Section:
    """A chapter or a scene, from the start of its heading to the start of the next."""

    title: str
    span: Span
    part: str = ""  # the act that a scene belongs to
    place: str = ""  # where a scene is set, if its heading says
    work: str = ""  # the title of its story, in a collection


class Skip(NamedTuple):
    """A stretch of the body that is not the story, such as a running head or a footnote."""

    span: Span
    reason: str  # one of SKIP_REASONS


@dataclass(frozen=True)
class Role:
    """A speaker in a script. Several who speak at once, such as "All", are one role."""

    name: str  # unique in the script by `analysis.document.names.fold`
    aliases: tuple[str, ...] = ()  # as the script prints it, abbreviations included
    gender: str = ""  # only if the file states it


@dataclass(frozen=True)
class Speech:
    """What one role says at one go, in a play or a screenplay."""

    speaker: str  # a role's name; in prose it is empty where the file does not give it
    # In order, without the speaker's name, stage directions, or white space at the ends.
    stretches: tuple[Span, ...]


@dataclass(frozen=True)
class Script:
    """The roles and speeches that a play, a screenplay or the markup of prose states."""

    roles: tuple[Role, ...]
    speeches: tuple[Speech, ...]  # in order; none begins before the last has ended


@dataclass(frozen=True)
class Author:
    """An author, as the file or the catalogue gives them."""

    name: str
    birth_year: int | None = None
    gender: str = ""  # only if the source states it


@dataclass(frozen=True)
class Metadata:
    """What a source says beyond the title, the author's name and the language."""

    authors: tuple[Author, ...] = ()
    year: int | None = None  # of first publication, never of an electronic release
    released: date | None = None  # by Project Gutenberg
    gutenberg_id: int | None = None
    genre: str = ""
    subjects: tuple[str, ...] = ()
    extra: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    """A book's whole text, with the part worth analysing and what the file says of itself."""

    text: str
    body: Span
    sections: tuple[Section, ...]
    title: str
    author: str
    language: str
    warnings: tuple[str, ...]
    form: str = PROSE
    script: Script | None = None
    metadata: Metadata = field(default_factory=Metadata)
    skipped: tuple[Skip, ...] = ()  # in order, disjoint, and inside the body

    @cached_property
    def masked(self) -> str:
        """The text as the models read it, with the same offsets."""
        return mask(self.text, (skip.span for skip in self.skipped))


class Header(NamedTuple):
    """What a file declares about its book."""

    title: str
    author: str
    language: str
    metadata: Metadata


class Composer:
    """Builds a plain text from a marked-up file, and gives the span of each part that it adds."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._pending = ""
        self.length = 0

    def write(self, text: str) -> Span:
        """Add the text as it is."""
        if not text:
            return Span(self.length, self.length)
        start = self.position
        self._parts += [self._pending, text]
        self._pending, self.length = "", start + len(text)
        return Span(start, self.length)

    def gap(self, white_space: str) -> None:
        """Put a space, a line end or a blank line before the next text. The widest gap wins."""
        if self.length:
            self._pending = max(self._pending, white_space, key=("", " ", "\n", "\n\n").index)

    def paragraph(self, text: str) -> Span:
        self.gap("\n\n")
        span = self.write(text)
        self.gap("\n\n")
        return span

    @property
    def position(self) -> int:
        """Where the next text will start."""
        return self.length + len(self._pending)

    @property
    def text(self) -> str:
        return "".join(self._parts)


def one_line(text: str) -> str:
    """A name or title without line ends, terminal escapes or bytes that no database will store."""
    kept = (letter if letter.isprintable() or letter in _JOINERS else " " for letter in text)
    return " ".join("".join(kept).split())


def author_from(entry: str) -> Author:
    """The author in a catalogue's entry, such as `Carroll, Lewis [pseud.] (1832-1898).`"""
    birth = _BIRTH.search(entry)
    name = " ".join(_ASIDE.sub(" ", entry).split()).removesuffix(" .").strip(" ,")
    surname, _, rest = (part.strip() for part in name.partition(","))
    forenames, _, style = (part.strip() for part in rest.partition(","))
    if forenames and not _SUFFIX.fullmatch(forenames):
        name = f"{forenames} {surname}" + (f", {style}" if style else "")
    return Author(name or entry, int(birth[1]) if birth else None)


def byline(authors: Sequence[Author]) -> str:
    """The authors' names, joined by "and"."""
    return " and ".join(author.name for author in authors)


def merged_skips(text: str, skips: Iterable[Skip], body: Span) -> tuple[Skip, ...]:
    """Return the skips inside the body in order, with those joined that overlap or adjoin."""
    merged: list[Skip] = []
    for span, reason in sorted(skip for skip in skips if skip.span.overlap(body)):
        start, end = span.clipped(body)
        if merged:
            (first, last), earlier = merged[-1]
            if start < last or (reason == earlier and text[last:start].isspace()):
                merged[-1] = Skip(Span(first, max(last, end)), earlier)
                continue
        merged.append(Skip(Span(start, end), reason))
    return tuple(merged)


def blanked(text: str, skips: Iterable[Skip]) -> str:
    """Return the text with spaces in place of the skips, and with its line ends where they were."""
    parts, done = [], 0
    for span, _ in sorted(skips):
        start, end = max(span.start, done), span.end
        parts += [
            text[done:start],
            "\n".join(" " * len(row) for row in text[start:end].split("\n")),
        ]
        done = max(done, end)
    return "".join([*parts, text[done:]])
