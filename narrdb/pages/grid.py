"""Rows as a table for people to read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from annotations.models import Book
from narrdb.studies.findings import Findings
from narrdb.tables.table import Type

_NUMBERS = {Type.INTEGER, Type.BIGINT, Type.NUMBER}
_LONGEST_CELL = 600  # characters: about a chunk
_PROSE = 60  # characters, beyond which a column is set as running text


@dataclass(frozen=True)
class Grid:
    columns: list[tuple[str, str]]  # name and style
    rows: list[tuple[str, list[tuple[str | None, str]]]]  # link, and each cell's text and style
    has_links: bool


def grid(types: Mapping[str, Type], records: Sequence[Mapping[str, Any]]) -> Grid:
    styles = {name: _style(kind, [row[name] for row in records]) for name, kind in types.items()}
    slugs = set(Book.objects.values_list("slug", flat=True))
    rows = [
        (
            _link(row, slugs),
            [(_shown(kind, row[name]), styles[name]) for name, kind in types.items()],
        )
        for row in records
    ]
    return Grid(list(styles.items()), rows, any(link for link, _ in rows))


def grid_of(rows: Iterable[Mapping[str, Any]]) -> Grid | None:
    """With the types that the values have. None if there are no rows."""
    sheet = Findings().table("", "", rows)
    return grid(sheet.types, sheet.rows) if sheet.rows else None


def _style(kind: Type, values: list[Any]) -> str:
    if kind in _NUMBERS:
        return "number"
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
        case Type.NUMBER:
            text = f"{value:.4g}" if abs(value) < 1 else str(round(value, 4))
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
