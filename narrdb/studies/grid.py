"""Rows as a table for people to read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from annotations.models import Book
from narrdb.studies.findings import Findings
from narrdb.tables.definitions import Type

_NUMBERS = {Type.INTEGER, Type.BIGINT, Type.NUMBER}
_LONGEST_CELL = 600  # characters: about a chunk
_MOST_DECIMALS = 6
_PROSE = 60  # characters, beyond which a column is set as running text


@dataclass(frozen=True)
class Grid:
    columns: list[tuple[str, str]]  # name and style
    rows: list[tuple[str, list[tuple[str | None, str]]]]  # link, and each cell's text and style
    has_links: bool


def grid(types: Mapping[str, Type], records: Sequence[Mapping[str, Any]]) -> Grid:
    styles = {name: _style(kind, [row[name] for row in records]) for name, kind in types.items()}
    named = {row["book"] for row in records if isinstance(row.get("book"), str)}
    slugs = set(Book.objects.filter(slug__in=named).order_by().values_list("slug", flat=True))
    columns = [
        [(text, styles[name]) for text in _column(kind, [row[name] for row in records])]
        for name, kind in types.items()
    ]
    rows = [(_link(row, slugs), [one[at] for one in columns]) for at, row in enumerate(records)]
    return Grid(list(styles.items()), rows, any(link for link, _ in rows))


def grid_of(rows: Iterable[Mapping[str, Any]]) -> Grid | None:
    """With the types that the values have. None if there are no rows."""
    sheet = Findings().table("", "", rows)
    return grid(sheet.types, sheet.rows) if sheet.rows else None


def _column(kind: Type, values: list[Any]) -> list[str | None]:
    """A column's numbers have the same decimals, so that they line up and can be compared."""
    if kind is not Type.NUMBER:
        return [_shown(kind, one) for one in values]
    sizes = [abs(float(one)) for one in values if one and isfinite(one)]
    decimals = min(_MOST_DECIMALS, max(2, 3 - floor(log10(max(sizes, default=1)))))
    decimals = 0 if all(size.is_integer() for size in sizes) else decimals
    return [
        None
        if one is None
        else format(one, ".2g" if 0 < abs(one) < 10**-decimals else f".{decimals}f")
        for one in values
    ]


def _style(kind: Type, values: list[Any]) -> str:
    if kind in _NUMBERS:
        return "number"
    if kind is Type.JSON:
        return "code"
    return "prose" if any(len(_shown(kind, one) or "") > _PROSE for one in values) else ""


def _link(row: Mapping[str, Any], slugs: set[str]) -> str:
    """Into the reader, for a row that says where it stands."""
    book, start, end = (row.get(name) for name in ("book", "start_char", "end_char"))
    if not (isinstance(book, str) and book in slugs and isinstance(start, int)):
        return ""
    place = {"at": start, "to": end} if isinstance(end, int) else {"at": start}
    return f"{reverse('reader:read', args=[book])}?{urlencode(place)}"


def _shown(kind: Type, value: Any) -> str | None:
    if value is None:
        return None
    match kind:
        case Type.VECTOR:
            text = f"{len(value)} numbers"
        case Type.TIME:
            text = f"{value:%Y-%m-%d %H:%M:%S} UTC"
        case Type.TEXTS:
            text = ", ".join(value)
        case Type.JSON | Type.BOOLEAN:
            text = json.dumps(value, ensure_ascii=False)
        case _:
            text = str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
