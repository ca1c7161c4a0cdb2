"""Read the rows under a CSV file's header."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from analysis.errors import UserError
from analysis.reading.decoding import DecodeError, decode
from annotations.sheets.formulas import unguard

# Room for every quotation of a long novel, with its text, several times over.
MAX_MEGABYTES = 10
_MAX_BYTES = MAX_MEGABYTES * 2**20
_SEPARATORS = ",;\t|"
# A title and some notes may stand above the header.
_LINES_SEARCHED = 100
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_A_LETTER = re.compile(r"[\W_]")
# Other headings for a column, which count where it is missing under its own.
_SYNONYMS = {"name": ("mainname", "charactername"), "aliases": ("alias",), "gender": ("sex",)}


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts in the file, from 1."""
    cells: dict[str, str]
    """Trimmed text, for those of the wanted columns that the row has."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def read_enough(file: IO[bytes]) -> bytes:
    """The file's bytes, or only enough of them for `read_sheet` to refuse it."""
    return file.read(_MAX_BYTES + 1)


def load(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_enough(file)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def read_sheet(data: bytes, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows that are not empty. The header is the first line to name every required column."""
    lines = list(io.StringIO(_text(data)))
    header_index, separator = _find_header(lines, required)
    records = _records(lines, header_index, separator)
    line, header = next(records)
    places = _places(header, [*required, *optional], line)
    rows = []
    for line, cells in records:
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise UserError(
                f"Line {line} has more cells than the header; "
                f"put double quotes round a value that holds {separator!r}."
            )
        found = {name: unguard(cells[i]).strip() for name, i in places.items() if i < len(cells)}
        rows.append(Row(line, found))
    return rows


def _text(data: bytes) -> str:
    if len(data) > _MAX_BYTES:
        raise UserError(f"The file is over the limit of {MAX_MEGABYTES} MB; split it.")
    if data.startswith(_WORKBOOK_MARKS):
        raise UserError("The file is a workbook or an archive; save the sheet as CSV.")
    try:
        # DOS ends a text file with Ctrl-Z.
        return decode(data).removesuffix("\x1a")
    except DecodeError as error:
        raise UserError(f"The file cannot be read: {error}") from None


def _key(heading: str) -> str:
    """The same for "start_char", "Start Char" and "startChar"."""
    return _NOT_A_LETTER.sub("", heading.casefold())


def _spellings(column: str) -> tuple[str, ...]:
    return _key(column), *_SYNONYMS.get(column, ())


def _find_header(lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    fewest_missing = list(required)
    for index, line in enumerate(lines[:_LINES_SEARCHED]):
        for separator in _SEPARATORS:
            keys = set(map(_key, line.split(separator)))
            missing = [name for name in required if keys.isdisjoint(_spellings(name))]
            if not missing:
                return index, separator
            fewest_missing = min(fewest_missing, missing, key=len)
    raise UserError(
        f"The file needs a header row with the columns {', '.join(required)}; "
        f"{', '.join(fewest_missing)} could not be found."
    )


def _records(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its cells."""
    # Strict, or a quote that is never closed would swallow the rest of the file in silence.
    reader = csv.reader(
        map(_without_end_spaces, lines[start:]),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    line = start + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"Line {line} is not valid CSV ({error}); check its quotes.") from None


def _without_end_spaces(line: str) -> str:
    """The strict parser would refuse spaces after a line's last quote."""
    return line.rstrip(" \n") + "\n"


def _places(header: list[str], wanted: list[str], line: int) -> dict[str, int]:
    keys = [_key(heading) for heading in header]
    for name in wanted:
        if keys.count(_key(name)) > 1:
            raise UserError(f"Line {line} has two columns called {name}; keep one.")
    spelled = {name: [key for key in _spellings(name) if key in keys] for name in wanted}
    return {name: keys.index(found[0]) for name, found in spelled.items() if found}
