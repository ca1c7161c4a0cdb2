"""Conditions on a table's columns, named as in `speaker`, `year__gte` or `text__contains`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.dateparse import parse_datetime
from psycopg import sql

from analysis.emotion import dynamics
from analysis.errors import UserError
from annotations.labelling.names import UnclearNameError, called_in_books
from annotations.models import Entity
from narrdb.tables.table import Column, Table, Type

_RANGE = {
    "": ("{} = %s", "equals this"),
    "gte": ("{} >= %s", "is at least this"),
    "lte": ("{} <= %s", "is at most this"),
}
# For each type and suffix, the SQL and its meaning.
_TESTS = {
    Type.TEXT: {
        "": _RANGE[""],
        "contains": ("strpos(lower({}), lower(%s)) > 0", "contains this, in any letter case"),
    },
    Type.TEXTS: {"contains": ("%s = ANY({})", "has this among its items")},
    Type.BOOLEAN: {"": _RANGE[""]},
    **dict.fromkeys((Type.INTEGER, Type.BIGINT, Type.NUMBER, Type.TIME), _RANGE),
}
_IS_NULL = {"isnull": ("({} IS NULL) = %s", "is null, or with `false` is not")}
_EXPECTED = {
    Type.TEXT: "text",
    Type.INTEGER: "a whole number",
    Type.BIGINT: "a whole number",
    Type.NUMBER: "a number",
    Type.BOOLEAN: "true or false",
    Type.TIME: "a date or time such as 2001-01-31",
}
# These hold the name of a character or a place, if the table has its id beside them.
_NAME_COLUMNS = "speaker model_speaker addressee voice character entity source target".split()
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Filter:
    name: str
    condition: str  # SQL with one placeholder
    type: Type  # of the value
    description: str

    def value(self, text: str) -> Any:
        try:
            return _parse(self.type, text)
        except (ValueError, KeyError):
            raise UserError(f"{self.name}: Give {_EXPECTED[self.type]}.") from None


def filters_of(table: Table) -> dict[str, Filter]:
    return {one.name: one for column in table.exported for one in _filters(column)}


def name_condition(
    table: Table, column: str, typed: Any, entities: QuerySet[Entity]
) -> tuple[str, list[int]] | None:
    """The condition for a character who is given by an alias or in another spelling.

    None where plain equality is right: for other columns, for an exact name, and for a name that
    resembles nobody's. A name that only resembles somebody's is refused, with suggestions.
    """
    ids = {name: f"{name}_id" for name in _NAME_COLUMNS}
    if "aliases" in table.column_names:
        ids["name"] = "id"
    if ids.get(column) not in table.column_names or entities.filter(name=typed).exists():
        return None
    if column == "voice" and typed in dynamics.VOICE_KINDS:
        return None
    try:
        found = called_in_books(typed, entities)
    except UnclearNameError as unclear:
        if unclear.suggestions:
            raise
        return None
    return f"{sql.Identifier(ids[column]).as_string()} = ANY(%s)", [one.pk for one in found]


def _filters(column: Column) -> Iterator[Filter]:
    tests = _TESTS.get(column.type, {}) | (_IS_NULL if column.nullable else {})
    own_type = Type.TEXT if column.type is Type.TEXTS else column.type
    for suffix, (condition, meaning) in tests.items():
        yield Filter(
            f"{column.name}__{suffix}" if suffix else column.name,
            condition.format(sql.Identifier(column.name).as_string()),
            Type.BOOLEAN if suffix in _IS_NULL else own_type,
            f"Only rows where `{column.name}` {meaning}.",
        )


def _parse(kind: Type, text: str) -> Any:
    if "\0" in text:
        raise ValueError
    text.encode()
    match kind:
        case Type.INTEGER | Type.BIGINT:
            return int(text)
        case Type.NUMBER if math.isfinite(float(text)):
            return float(text)
        case Type.BOOLEAN:
            return _TRUTHS[text.lower()]
        # No time zone is further from UTC, and PostgreSQL takes none that is.
        case Type.TIME if (moment := parse_datetime(text)) and moment.strftime("%z")[1:3] < "16":
            return moment
        case Type.TEXT:
            return text
    raise ValueError
