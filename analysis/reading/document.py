"""What every reader gives back, whatever the format of the file."""

from dataclasses import dataclass

from analysis.errors import UserError
from analysis.spans import Span


class ReadError(UserError):
    """A file that cannot be read as a book. The message begins with the file's name."""


@dataclass(frozen=True)
class Section:
    """A chapter, from the start of its heading to the start of the next."""

    title: str
    span: Span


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


def one_line(text: str) -> str:
    """A name or title without line ends, terminal escapes or bytes that no database will store."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
