"""A PDNC folder as a book to be stored, checked as any user's input is."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from analysis.corpora.pdnc import GoldCharacter, Novel, read_novel, read_rows
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.errors import UserError
from analysis.readers.document import Author, Document, Metadata, one_line
from analysis.readers.files import read_book

CREDIT = "the Project Dialogism Novel Corpus (Vishnubhotla, Hammond and Hirst)"
FILES = ("novel_text.txt", "quotation_info.csv", "character_info.csv")
_INNER_CAPITAL = re.compile(r"(?<=\w)(?=[A-Z])")
_GENDERS = {"F": "female", "M": "male"}


@dataclass(frozen=True)
class AnnotatedBook:
    document: Document
    turns: list[tuple[Turn, str]]
    """In order, each with its speaker."""
    cast: tuple[GoldCharacter, ...]


def read_folder(folder: Path) -> AnnotatedBook:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise UserError(f"{folder} is no PDNC novel's folder: it lacks {', '.join(missing)}.")
    document = read_book(FILES[0], (folder / FILES[0]).read_bytes())
    try:
        novel = read_novel(folder)
        title, metadata = _indexed(folder.resolve(), document.metadata)
        turns = _turns(novel)
    except KeyError as error:
        raise UserError(f"{folder.name}: a table lacks the column {error}.") from None
    except (ValueError, SyntaxError, TypeError, AttributeError, csv.Error) as error:
        raise UserError(f"{folder.name}: a file is not as PDNC writes it ({error}).") from None
    stretches = [stretch for turn, _ in turns for stretch in turn.stretches]
    edges = [0, *(edge for stretch in stretches for edge in stretch), len(novel.text)]
    if novel.text != document.text or not all(
        isinstance(second, int) and first <= second for first, second in pairwise(edges)
    ):
        raise UserError(f"{folder.name}: the quotations overlap, or do not fit {FILES[0]}.")
    # Labels outside the body would be inactive.
    spans = [document.body, *stretches]
    body = Span(min(span.start for span in spans), max(span.end for span in spans))
    document = replace(document, body=body, title=title, metadata=metadata)
    return AnnotatedBook(document, turns, novel.cast)


def _turns(novel: Novel) -> list[tuple[Turn, str]]:
    """A quotation that another interrupts becomes two turns, as turns cannot nest."""
    stretches = sorted(
        (stretch, number)
        for number, quotation in enumerate(novel.quotations)
        for stretch in quotation.stretches
        if stretch.start != stretch.end
    )
    return [
        (Turn(tuple(stretch for stretch, _ in run)), novel.quotations[number].speaker)
        for number, run in groupby(stretches, key=lambda pair: pair[1])
    ]


def _indexed(folder: Path, known: Metadata) -> tuple[str, Metadata]:
    """The title, and `known` with the author and year from the indexes beside the folder."""
    novel = _entry(folder.parent / "PDNC-Novel-Index.csv", "Folder Name", folder.name)
    if not novel:
        return one_line(_INNER_CAPITAL.sub(" ", folder.name)), known
    writer = _entry(folder.parent / "PDNC-Author-Index.csv", "Author Code", novel["Author Code"])
    authors = (_author(writer),) if writer else known.authors
    year = _year(novel["Year of First Publication"]) or known.year
    return one_line(novel["Novel Title"] or folder.name), replace(known, authors=authors, year=year)


def _author(row: dict[str, str]) -> Author:
    name = one_line(f"{row['Given Name(s)']} {row['Surname(s)']}")
    return Author(name, _year(row["Date of Birth (YYYY-MM-DD)"]), _GENDERS.get(row["Sex"], ""))


def _year(cell: str) -> int | None:
    """The indexes write 1878.0 and 1843-04-15."""
    return int(match[0]) if (match := re.search(r"\b\d{4}\b", cell.replace(",", ""))) else None


def _entry(index: Path, column: str, key: str) -> dict[str, str]:
    rows = read_rows(index) if key and index.is_file() else []
    return next((row for row in rows if row[column] == key), {})
