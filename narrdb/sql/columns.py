"""Bring a column of any PostgreSQL type to one that JSON, CSV and Parquet can all hold.

The server sends every value as text, so that it can measure a row before sending it.
"""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from narrdb.tables.definitions import Type

Cells = Sequence[str | None]
TypedValues = tuple[Type, list[Any]]

_BIGINT = range(-(2**63), 2**63)
_BIGINT_DIGITS = 20
# Python's JSON writer recurses.
_DEEPEST = 100


def family(type_name: str, category: str) -> str:
    """Types that are read alike. Arrays and rows are read as JSON."""
    if category in "AC" or type_name in {"json", "jsonb", "record", "_record"}:
        return "texts" if type_name in {"_text", "_varchar", "_name"} else "json"
    return type_name


def as_text(column: str, kind: str) -> str:
    return f"to_jsonb({column})::text" if kind in {"json", "texts"} else f"{column}::text"


def read(kind: str, cells: Cells) -> TypedValues:
    match kind:
        case "int2" | "int4":
            return Type.INTEGER, _each(int, cells)
        case "int8" | "oid":
            return Type.BIGINT, _each(int, cells)
        case "float4" | "float8":
            return Type.NUMBER, _each(_finite, cells)
        case "numeric":
            return _numeric(cells)
        case "bool":
            return Type.BOOLEAN, _each("true".__eq__, cells)
        case "vector" | "halfvec":
            return Type.VECTOR, _each(lambda cell: np.array(json.loads(cell), np.float32), cells)
        case "timestamptz":
            return _times(cells)
        case "json" | "texts":
            values = _each(_json, cells)
            is_texts = kind == "texts" and all(map(_is_texts, filter(None, values)))
            return Type.TEXTS if is_texts else Type.JSON, values
    return Type.TEXT, list(cells)


def distinct(names: Sequence[str]) -> list[str]:
    """A second `book` becomes `book_2`, unless the query has one of those too."""
    taken, chosen = set(names), dict[str, None]()
    for name in names:
        free, number = name, 1
        while free in chosen or (number > 1 and free in taken):
            number += 1
            free = f"{name}_{number}"
        chosen[free] = None
    return list(chosen)


def _each(convert: Callable[[str], Any], cells: Cells) -> list[Any]:
    return [None if cell is None else convert(cell) for cell in cells]


def _finite(cell: str) -> float | None:
    return number if math.isfinite(number := float(cell)) else None


def _number(cell: str) -> int | float | None:
    is_whole = len(cell) <= _BIGINT_DIGITS and cell.lstrip("-").isdigit()
    return int(cell) if is_whole and int(cell) in _BIGINT else _finite(cell)


def _numeric(cells: Cells) -> TypedValues:
    values = _each(_number, cells)
    if any(isinstance(value, float) for value in values):
        return Type.NUMBER, _each(_finite, cells)
    return Type.BIGINT, values


def _times(cells: Cells) -> TypedValues:
    try:
        return Type.TIME, _each(lambda cell: datetime.fromisoformat(cell).astimezone(UTC), cells)
    except (ValueError, OverflowError):
        # Such as infinity, or a year BC.
        return Type.TEXT, list(cells)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _json(cell: str) -> Any:
    """What is nested too deeply stays text."""
    try:
        value = json.loads(cell, parse_int=_number, parse_float=_finite)
    except RecursionError:
        return cell
    level = [value]
    for _ in range(_DEEPEST):
        if not (level := [part for one in level for part in _containers_in(one)]):
            return value
    return cell


def _containers_in(value: object) -> Iterable[object]:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return (part for part in parts if isinstance(part, list | dict))
