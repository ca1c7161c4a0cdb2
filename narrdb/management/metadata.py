"""The options and steps that `ingest` and `import_metadata` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.core.management.base import CommandParser
from django.db.models import QuerySet

from analysis.errors import UserError
from annotations.actions.metadata import find_books, import_metadata
from annotations.catalogue.columns import FIELDS
from annotations.catalogue.criteria import read_pairs
from annotations.catalogue.sources import MAX_MEGABYTES, Entry, Source, open_source
from annotations.models import Book
from annotations.sheets.reader import load


def add_column_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=HEADING",
        help=f"say which column of the sheet holds one of: {', '.join(FIELDS)}",
    )


@dataclass(frozen=True)
class MetadataFile:
    name: str
    source: Source
    entries: list[Entry]

    def apply(self, books: QuerySet[Book] | None = None, *, store: bool = True) -> str:
        """Describe the books that match, and return a report."""
        matches = find_books(self.entries, books)
        if store:
            import_metadata(matches, self.source.origin)
        lines = [f"{self.name} matches {len(matches.pairs)} of the books."]
        if self.source.is_sheet:
            used = (f"{name}={heading}" for name, heading in self.source.columns.items())
            lines.append(f"Columns: {', '.join(used)}.")
        return "\n".join([*lines, *matches.notes(name_rows=self.source.is_sheet)])


def read_files(paths: Sequence[Path], columns: Sequence[str]) -> list[MetadataFile]:
    """Every file is checked to its end here, before anything is stored."""
    if columns and not paths:
        raise UserError("--column needs a sheet; give one with --metadata.")
    chosen = read_pairs(columns)
    files = []
    for path in paths:
        data = load(path, MAX_MEGABYTES)
        try:
            source = open_source(data, chosen)
            files.append(MetadataFile(path.name, source, source.entries()))
        except UserError as error:
            raise UserError(f"{path.name}: {error}") from None
    return files
