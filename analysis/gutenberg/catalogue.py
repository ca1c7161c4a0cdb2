"""Read a book's entry in the catalogue, from a row of the CSV file or from RDF."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from time import strptime

from lxml.etree import Element

from analysis.errors import UserError
from analysis.readers.decoding import parse_xml
from analysis.readers.document import Author, FormatError, Metadata, one_line

COLUMNS = ("Text#", "Type", "Issued", "Title", "Authors", "Subjects", "LoCC", "Bookshelves")
# 01/02/1997 is not among these: it is one day in Britain and another in America.
_DATE_LAYOUTS = ("%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "pg": "http://www.gutenberg.org/2009/pgterms/",
    "dc": "http://purl.org/dc/terms/",
    "dcam": "http://purl.org/dc/dcam/",
}
_RDF = f"{{{_SPACES['rdf']}}}"
# Nine digits fit PostgreSQL's integers; the highest number has five.
_NUMBER = re.compile(r"(?:pg|gutenberg:|#|\S*ebooks/)?0*([1-9]\d{0,8})(?:[.,]0+)?", re.IGNORECASE)
_YEAR = re.compile(r"-?\d{1,4}")


@dataclass(frozen=True)
class Record:
    """A book's entry in the catalogue."""

    title: str
    metadata: Metadata


def read_number(text: str) -> int:
    """A book's number, from such forms as `158`, `pg158` and its page's address."""
    if match := _NUMBER.fullmatch(text.strip()):
        return int(match[1])
    raise UserError(f"A Gutenberg number is a whole number such as 158, not {text[:40]!r}.")


def read_release(text: str) -> date | None:
    """A release date from any unambiguous way of writing it, or None for an empty text."""
    with suppress(ValueError):
        return date.fromisoformat(text[: len("1997-01-01")].replace("/", "-")) if text else None
    for layout in _DATE_LAYOUTS:
        with suppress(ValueError):
            return date(*strptime(text, layout)[:3])
    raise UserError(f"A release date is written as 1997-01-31, not {text[:40]!r}.")


def read_row(cells: Mapping[str, str]) -> Record:
    """The record in the cells under `COLUMNS`. The authors' names keep their dates and roles."""
    metadata = Metadata(
        authors=tuple(map(Author, _items(cells["Authors"]))),
        released=read_release(cells["Issued"]),
        gutenberg_id=read_number(cells["Text#"]),
        subjects=_items(cells["Subjects"]),
        extra=_shelving(_items(cells["Bookshelves"]), _items(cells["LoCC"])),
    )
    return Record(_title(cells["Title"]), metadata)


def read_rdf(data: bytes) -> list[Record]:
    """The records in a file of the catalogue's RDF."""
    books = parse_xml(data).findall("pg:ebook", _SPACES)
    if not books:
        raise FormatError("this XML is not Project Gutenberg's RDF; give a file such as pg158.rdf.")
    return [_record(book) for book in books]


def _record(book: Element) -> Record:
    issued = _text(book, "dc:issued")
    shelves = book.iterfind("pg:bookshelf/rdf:Description", _SPACES)
    metadata = Metadata(
        authors=tuple(map(_author, book.iterfind("dc:creator/pg:agent", _SPACES))),
        # The catalogue writes a missing date as this word.
        released=None if issued == "None" else read_release(issued),
        gutenberg_id=read_number(book.get(f"{_RDF}about", "")),
        subjects=_subjects(book, "LCSH"),
        extra=_shelving([_text(shelf, "rdf:value") for shelf in shelves], _subjects(book, "LCC")),
    )
    return Record(_title(_text(book, "dc:title")), metadata)


def _text(element: Element, path: str) -> str:
    return (element.findtext(path, namespaces=_SPACES) or "").strip()


def _author(agent: Element) -> Author:
    born = _text(agent, "pg:birthdate")
    return Author(_text(agent, "pg:name"), int(born) if _YEAR.fullmatch(born) else None)


def _subjects(book: Element, scheme: str) -> tuple[str, ...]:
    member = f"dcam:memberOf[@rdf:resource='{_SPACES['dc']}{scheme}']"
    return tuple(
        _text(subject, "rdf:value")
        for subject in book.iterfind("dc:subject/rdf:Description", _SPACES)
        if subject.find(member, _SPACES) is not None
    )


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split(";"))))


def _shelving(shelves: Iterable[str], classes: Iterable[str]) -> dict[str, str]:
    return {"bookshelves": "; ".join(shelves), "locc": "; ".join(classes)}


def _title(text: str) -> str:
    """A subtitle stands on a line of its own."""
    return ": ".join(filter(None, (one_line(line).rstrip(" :") for line in text.splitlines())))
