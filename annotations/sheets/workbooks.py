"""The cells of an xlsx workbook, as text."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time

from analysis.errors import UserError

Records = list[tuple[int, list[str]]]

# Both leave room for the whole Gutenberg catalogue, twice over.
_MAX_UNPACKED_MEGABYTES = 128
_MAX_CELLS = 2_000_000
# openpyxl lets through whatever its zip and XML readers raise.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(SyntaxError, LookupError, ValueError, TypeError, AttributeError),
)


def worksheets(data: bytes) -> list[Records]:
    """Each visible worksheet's rows, with their numbers."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > _MAX_UNPACKED_MEGABYTES * 2**20:
            raise UserError(f"The workbook unpacks to over {_MAX_UNPACKED_MEGABYTES} MB; split it.")
        # It warns of styles and validations that it drops, which no value depends on.
        with warnings.catch_warnings(action="ignore"):
            return list(_read(data))
    except _DAMAGE:
        raise UserError(
            "The file is not an xlsx workbook, or is damaged or locked by a password; "
            "save the sheet as CSV or xlsx."
        ) from None


def _read(data: bytes) -> Iterator[Records]:
    # Importing it would slow the start of every command.
    from openpyxl import load_workbook

    cells = 0
    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            # Some programs state a sheet's size wrongly.
            sheet.reset_dimensions()
            records = []
            for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
                if (cells := cells + max(1, len(row))) > _MAX_CELLS:
                    raise UserError(f"The workbook has over {_MAX_CELLS:,} cells; split it.")
                if any(texts := [_text(value) for value in row]):
                    records.append((number, texts))
            yield records


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
