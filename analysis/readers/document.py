"""What every reader gives back, whatever the format of the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from analysis.document.spans import Span
from analysis.errors import UserError

PROSE, PLAY, SCREENPLAY = FORMS = ("prose", "play", "screenplay")
# Invisible, but part of the spelling of Persian and Indic words.
_JOINERS = "\u200c\u200d"


class ReadError(UserError):
    """A file that cannot be read as a book. The message begins with the file's name."""


class FormatError(UserError):
    """The same from a reader, which does not know the name: it reads on from one and a colon."""


@dataclass(frozen=True)
class Section:
    """A chapter or a scene, from the start of its heading to the start of the next."""

    title: str
    span: Span
    part: str = ""  # the act that a scene belongs to
    place: str = ""  # where a scene is set, if its heading says


@dataclass(frozen=True)
class Role:
    """A speaker in a script. Several who speak at once, such as "All", are one role."""

    name: str  # unique in the script by `analysis.document.names.fold`
    aliases: tuple[str, ...] = ()  # as the script prints it, abbreviations included
    gender: str = ""  # only if the file states it


@dataclass(frozen=True)
class Speech:
    speaker: str  # a role's name
    # In order, without the speaker's name, stage directions, or white space at the ends.
    stretches: tuple[Span, ...]


@dataclass(frozen=True)
class Script:
    roles: tuple[Role, ...]
    speeches: tuple[Speech, ...]  # in order; none begins before the last has ended


@dataclass(frozen=True)
class Author:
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


def one_line(text: str) -> str:
    """A name or title without line ends, terminal escapes or bytes that no database will store."""
    kept = (letter if letter.isprintable() or letter in _JOINERS else " " for letter in text)
    return " ".join("".join(kept).split())
