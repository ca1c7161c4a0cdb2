"""Read a file of metadata: a user's sheet, or Gutenberg's catalogue as CSV or RDF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from analysis.errors import UserError
from analysis.gutenberg import catalogue
from analysis.readers.document import FormatError
from annotations.catalogue.cells import row_facts
from annotations.catalogue.columns import USUAL_HEADINGS, check_identifying, choose_columns
from annotations.catalogue.facts import Facts, facts_of
from annotations.models import Description
from annotations.sheets.problems import Problems
from annotations.sheets.reader import Row, heading_key, read_table

MAX_MEGABYTES = 48  # twice Gutenberg's whole catalogue
_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".rdf"}
_CATALOGUE_KEYS = {heading_key(name) for name in ("Text#", "Issued", "Authors", "LoCC")}


@dataclass(frozen=True)
class Entry:
    """What a file says about one book."""

    line: int
    facts: Facts
    file: str = ""
    slug: str = ""

    def __str__(self) -> str:
        name = self.file or self.slug or self.facts.get("title") or self.facts.get("gutenberg_id")
        return f"line {self.line} ({name or 'no name'})"


@dataclass(frozen=True)
class Source:
    origin: int
    rows: Sequence[Row] = ()
    headings: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    books: Sequence[catalogue.Record] = ()

    @property
    def is_sheet(self) -> bool:
        return self.origin == Description.Origin.SHEET

    def entries(self) -> list[Entry]:
        """All of them, or an error that names each bad line."""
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

    def _read(self, row: Row) -> Entry:
        cells = {name: row[heading] for name, heading in self.columns.items()}
        if not self.is_sheet:
            return _entry(row.line, catalogue.read_row(cells))
        facts = row_facts(row, self.columns)
        return Entry(row.line, facts, cells.get("file", ""), cells.get("slug", ""))


def is_metadata_file(name: str) -> bool:
    return PurePath(name).suffix.lower() in _SUFFIXES


def open_source(data: bytes, chosen: Mapping[str, str]) -> Source:
    """`chosen` gives the heading for some fields of a sheet; the others are guessed."""
    if (
        len(data) <= MAX_MEGABYTES * 2**20
        and data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"<"
    ):
        try:
            return Source(Description.Origin.CATALOGUE, books=catalogue.read_rdf(data))
        except FormatError as error:
            raise UserError(f"The file cannot be read: {error}") from None
    usual = [*USUAL_HEADINGS, *catalogue.COLUMNS, *chosen.values()]
    headings, rows = read_table(data, usual, MAX_MEGABYTES)
    by_key = {heading_key(heading): heading for heading in headings}
    if by_key.keys() >= _CATALOGUE_KEYS:
        columns = {name: by_key.get(heading_key(name), "") for name in catalogue.COLUMNS}
        return Source(Description.Origin.CATALOGUE, rows, headings, columns)
    return Source(Description.Origin.SHEET, rows, headings, choose_columns(headings, chosen))


def _entry(line: int, record: catalogue.Record) -> Entry:
    return Entry(line, facts_of(record.title, record.metadata))
