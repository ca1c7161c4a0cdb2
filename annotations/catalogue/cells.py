"""Read one row of a user's sheet."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

from analysis.errors import UserError
from analysis.gutenberg.catalogue import read_number, read_release
from analysis.readers.document import Author, Metadata
from annotations.catalogue.facts import Facts, facts_of, said
from annotations.catalogue.names import split_names
from annotations.models import Gender
from annotations.sheets.genders import read_gender
from annotations.sheets.reader import Row

_NOTHING = {"-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "n.d."}
_LIST = re.compile(r"[;|\n]")
_YEAR = re.compile(
    r"['\[]?(?:ca?\.? ?|circa )?(?P<year>-?\d{1,4})"
    # A decimal zero, the end of a serial's run, or the rest of a date.
    r"(?:[.,]0{1,2}| ?[-–/] ?\d{1,4}(?:[-/]\d\d?(?:[ T][\d:]+)?)?)?\??\]?(?P<early> BCE?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(?:\d\d?[./-]\d\d?[./-]|\d\d?[/-]|(?:\d\d? )?[^\W\d]{3,9} )(\d{4})")
_GROUPED = re.compile(r"([12])[,.'’\s](\d{3})")
_LATEST_YEAR = 2100  # anything later is a slip, or a spreadsheet's count of days


def row_facts(row: Row, columns: Mapping[str, str]) -> Facts:
    cells = {name: row[heading] for name, heading in columns.items()}
    title = cells.get("title", "")
    cells = {name: cell for name, cell in cells.items() if cell.casefold() not in _NOTHING}
    births = [read_year(cell, "birth year") for cell in _items(cells.get("birth_year", ""))]
    genders = [_gender(cell) for cell in _items(cells.get("gender", ""))]
    names = split_names(cells.get("author", ""))
    number = cells.get("gutenberg_id")
    metadata = Metadata(
        year=read_year(cells.get("year", ""), "year"),
        released=read_release(cells.get("released", "")),
        gutenberg_id=read_number(number) if number else None,
        genre=cells.get("genre", ""),
        subjects=tuple(_items(cells.get("subjects", ""))),
        extra={name: cell for name, cell in row.cells.items() if name not in columns.values()},
    )
    if max(len(births), len(genders)) > max(1, len(names)):
        raise UserError("There are more birth years or genders than authors; part names with ;.")
    if not names:
        return facts_of(title, metadata) | said(birth_year=births[0], gender=genders[0])
    shared = genders * len(names) if len(genders) == 1 else genders
    authors = (Author(n or "", born, g or "") for n, born, g in zip_longest(names, births, shared))
    return facts_of(title, replace(metadata, authors=tuple(authors)))


def read_year(cell: str, what: str) -> int | None:
    if not cell or cell.casefold() in _NOTHING:
        return None
    year = None
    if match := _GROUPED.fullmatch(cell) or _YEAR_LAST.fullmatch(cell):
        year = int("".join(match.groups()))
    # 1/2/68 is a date whose century is lost, not the year 1.
    elif (match := _YEAR.fullmatch(cell)) and not re.match(r"\d\d?[-/]", cell):
        year = -abs(int(match["year"])) if match["early"] else int(match["year"])
    if year is None or year > _LATEST_YEAR:
        raise UserError(f"The {what} must be a year such as 1868, not {cell[:40]!r}.")
    return year


def _items(cell: str) -> list[str]:
    return [item.strip() for item in _LIST.split(cell.rstrip("; "))]


def _gender(cell: str) -> str:
    if cell.casefold() in {"", "mixed", "both", *_NOTHING}:
        return ""
    gender = read_gender(cell)
    return "" if gender == Gender.UNKNOWN else gender
