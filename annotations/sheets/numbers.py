"""Whole numbers as spreadsheets spell them."""

import re

from analysis.errors import UserError
from annotations.sheets.reader import Row

# Twelve digits is beyond any offset or year, and keeps `int` from a megabyte of digits.
_PLAIN = re.compile(r"'?\+?(\d{1,12})(?:[.,]0*)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3}){0,2})(?:(?!\2)[.,]0+)?")


def whole_number(row: Row, column: str) -> int:
    """Read 1234, 1234.0 or 1,234. "1.000" could be one or a thousand, and is refused."""
    cell = row[column]
    plain, grouped = _PLAIN.fullmatch(cell), _GROUPED.fullmatch(cell)
    if plain and grouped:
        raise UserError(f"{column} {cell!r} could be {plain[1]} or {plain[1]}000; write it so.")
    if match := plain or grouped:
        return int(re.sub(r"\D", "", match[1]))
    if not cell:
        raise UserError(f"{column} is empty.")
    raise UserError(f"{column} must be a whole number, 0 or more, not {cell[:40]!r}.")
