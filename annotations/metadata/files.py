"""Read a file of metadata: a user's sheet, or Gutenberg's catalogue as CSV or RDF."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import PurePath

from analysis.errors import UserError
from analysis.gutenberg import catalogue
from analysis.gutenberg.catalogue import read_number, read_release
from analysis.readers.document import Author, FormatError, Metadata
from annotations.metadata.authors import split_names
from annotations.metadata.descriptions import Facts, facts_of, said
from annotations.models import Description, Gender
from annotations.sheets.cells import read_gender
from annotations.sheets.reader import Problems, Row, heading_key, read_table

MAX_MEGABYTES = 48  # twice Gutenberg's whole catalogue
_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".rdf"}
_CATALOGUE_KEYS = {heading_key(name) for name in ("Text#", "Issued", "Authors", "LoCC")}

# The likeliest heading comes first. "Issued" and "release date" are never a year of publication.
_USUAL = {
    "file": "file filename filepath path textfile fichier datei idno identifier xmlid docid id",
    "slug": "slug",
    "gutenberg_id": "gutenbergid gutenberg gutenbergnumber pgid pgnumber ebooknumber etextno",
    "title": "title booktitle noveltitle worktitle titre titel título",
    "author": "author authors authorname creator writer auteur autor",
    "birth_year": "birthyear authorbirthyear authorbirth authoryearofbirth yearofbirth born birth",
    "gender": "authorgender gender authorsex sex",
    "year": "year publicationyear yearofpublication pubyear firstpublished yearoffirstpublication "
    "firstedition published publicationdate pubdate date année jahr",
    "released": "released releasedate issued",
    "genre": "genre genres",
    "subjects": "subjects subject keywords topics tags",
}
FIELDS = tuple(_USUAL)
USUAL_HEADINGS = tuple(heading for headings in _USUAL.values() for heading in headings.split())
_IDENTIFYING = ("file", "slug", "gutenberg_id", "title")
_NOTHING = {"-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "n.d."}
_LIST = re.compile(r"[;|\n]")
_YEAR = re.compile(
    r"['\[]?(?:ca?\.? ?|circa )?(?P<year>-?\d{1,4})"
    # A decimal zero, the end of a serial's run, or the rest of a date.
    r"(?:[.,]0{1,2}| ?[-–/] ?\d{1,4}(?:[-/]\d\d?(?:[ T][\d:]+)?)?)?\??\]?(?P<early> BCE?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(?:\d\d?[./-]\d\d?[./-]|\d\d?[/-]|(?:\d\d? )?[^\W\d]{3,9} )(\d{4})")
_GROUPED_YEAR = re.compile(r"([12])[,.'’\s](\d{3})")
_LATEST_YEAR = 2100  # anything later is a slip, or a spreadsheet's count of days


@dataclass(frozen=True)
class MetadataRecord:
    """What a file says about one book."""

    line: int
    facts: Facts
    file: str = ""
    slug: str = ""

    def __str__(self) -> str:
        name = self.file or self.slug or self.facts.get("title") or self.facts.get("gutenberg_id")
        return f"line {self.line} ({name or 'no name'})"


@dataclass(frozen=True)
class MetadataSource:
    """An opened file of metadata, with the heading chosen for each field."""

    origin: int
    rows: Sequence[Row] = ()
    headings: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    books: Sequence[catalogue.Record] = ()

    @property
    def is_sheet(self) -> bool:
        return self.origin == Description.Origin.SHEET

    def entries(self) -> list[MetadataRecord]:
        """Return every record, or raise an error that names each bad line."""
        if self.is_sheet:
            check_identifying(self.columns, self.headings)
        entries = [_entry(line, record) for line, record in enumerate(self.books, start=1)]
        problems = Problems()
        for row in self.rows:
            with problems.of(row):
                entries.append(self._read(row))
        problems.raise_if_any()
        if not entries:
            raise UserError("The file has no rows under its header.")
        return entries

    def _read(self, row: Row) -> MetadataRecord:
        cells = {name: row[heading] for name, heading in self.columns.items()}
        if not self.is_sheet:
            return _entry(row.line, catalogue.read_row(cells))
        facts = row_facts(row, self.columns)
        return MetadataRecord(row.line, facts, cells.get("file", ""), cells.get("slug", ""))


def is_metadata_file(name: str) -> bool:
    return PurePath(name).suffix.lower() in _SUFFIXES


def read_metadata_file(data: bytes, chosen: Mapping[str, str]) -> MetadataSource:
    """Open a file. `chosen` gives the heading for some fields, and the others are detected."""
    if (
        len(data) <= MAX_MEGABYTES * 2**20
        and data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"<"
    ):
        try:
            return MetadataSource(Description.Origin.CATALOGUE, books=catalogue.read_rdf(data))
        except FormatError as error:
            raise UserError(f"The file cannot be read: {error}") from None
    usual = [*USUAL_HEADINGS, *catalogue.COLUMNS, *chosen.values()]
    headings, rows = read_table(data, usual, MAX_MEGABYTES)
    by_key = {heading_key(heading): heading for heading in headings}
    if by_key.keys() >= _CATALOGUE_KEYS:
        columns = {name: by_key.get(heading_key(name), "") for name in catalogue.COLUMNS}
        return MetadataSource(Description.Origin.CATALOGUE, rows, headings, columns)
    return MetadataSource(
        Description.Origin.SHEET, rows, headings, choose_columns(headings, chosen)
    )


def choose_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Return the heading for each field that has one. An empty choice gives it none."""
    if unknown := [name for name in chosen if name not in FIELDS]:
        raise UserError(f"There is no field {unknown[0]!r}; choose from {', '.join(FIELDS)}.")
    by_key = {heading_key(heading): heading for heading in reversed(headings)}
    columns = {}
    for name, wanted in chosen.items():
        if wanted in headings:
            columns[name] = wanted
        elif wanted and heading_key(wanted) in by_key:
            columns[name] = by_key[heading_key(wanted)]
        elif wanted:
            raise UserError(f"The sheet has no column {wanted!r}; it has {', '.join(headings)}.")
    for name in FIELDS:
        usual = [by_key[key] for key in _USUAL[name].split() if key in by_key]
        if name not in chosen and (free := [h for h in usual if h not in columns.values()]):
            columns[name] = free[0]
    return columns


def check_identifying(columns: Mapping[str, str], headings: Sequence[str]) -> None:
    if columns.keys().isdisjoint(_IDENTIFYING):
        raise UserError(
            f"No column says which book a row is about. Choose one of {', '.join(headings)} "
            "as the file, slug, gutenberg_id or title."
        )


def row_facts(row: Row, columns: Mapping[str, str]) -> Facts:
    """Return what one row of a user's sheet says."""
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
    """Return the year in a cell, however a spreadsheet spells it, or None for an empty one."""
    if not cell or cell.casefold() in _NOTHING:
        return None
    year = None
    if match := _GROUPED_YEAR.fullmatch(cell) or _YEAR_LAST.fullmatch(cell):
        year = int("".join(match.groups()))
    # 1/2/68 is a date whose century is lost, not the year 1.
    elif (match := _YEAR.fullmatch(cell)) and not re.match(r"\d\d?[-/]", cell):
        year = -abs(int(match["year"])) if match["early"] else int(match["year"])
    if year is None or year > _LATEST_YEAR:
        raise UserError(f"The {what} must be a year such as 1868, not {cell[:40]!r}.")
    return year


def _entry(line: int, record: catalogue.Record) -> MetadataRecord:
    return MetadataRecord(line, facts_of(record.title, record.metadata))


def _items(cell: str) -> list[str]:
    return [item.strip() for item in _LIST.split(cell.rstrip("; "))]


def _gender(cell: str) -> str:
    if cell.casefold() in {"", "mixed", "both", *_NOTHING}:
        return ""
    gender = read_gender(cell)
    return "" if gender == Gender.UNKNOWN else gender
