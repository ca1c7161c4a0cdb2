"""Write many rows in one statement.

Django's `bulk_update` builds a CASE per row and column, and `bulk_create` an object per row. For a
novel's turns and mentions either takes longer than predicting them.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, cast

from django.db import connection, models
from psycopg import sql

Row = TypeVar("Row", bound=models.Model)
# Values by column name, each one that JSON can hold. All records of a call have the same columns.
Records = Sequence[Mapping[str, Any]]

_FRESH = "json_populate_recordset(NULL::{table}, %s::json) AS fresh"
_RECORDS_AT_ONCE = 20_000  # a few MB of JSON


def insert(model: type[models.Model], records: Records) -> None:
    """Insert the records in one statement for each batch."""
    _run(f"INSERT INTO {{table}} ({{columns}}) SELECT {{values}} FROM {_FRESH}", model, records)


def copy(
    model: type[models.Model], types: Mapping[str, str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert in binary, for vectors and arrays, which take long to spell out and to read back.

    `types` has each column's type. Any column takes its own binary form as a `bytea`.
    """
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(
        sql.Identifier(model._meta.db_table), sql.SQL(", ").join(map(sql.Identifier, types))
    )
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(statement) as stream,
    ):
        stream.set_types(list(types.values()))
        for row in rows:
            stream.write_row(row)


def update(model: type[models.Model], records: Records) -> None:
    """Update rows from records, each of which has the `id` of its row."""
    statement = (
        "UPDATE {table} AS stored SET ({columns}) = ROW({values}) "
        f"FROM {_FRESH} WHERE stored.id = fresh.id"
    )
    _run(statement, model, records)


def _run(template: str, model: type[models.Model], records: Records) -> None:
    if not records:
        return
    columns = [column for column in records[0] if column != "id"]
    statement = sql.SQL(template).format(
        table=sql.Identifier(model._meta.db_table),
        columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
        values=sql.SQL(", ").join(sql.Identifier("fresh", column) for column in columns),
    )
    with connection.cursor() as cursor:
        for first in range(0, len(records), _RECORDS_AT_ONCE):
            part = records[first : first + _RECORDS_AT_ONCE]
            cursor.execute(statement.as_string(), [json.dumps(part)])


class Changes(Generic[Row]):
    """Collects new values for rows of one table, and writes only the rows that they change."""

    def __init__(self, model: type[Row]) -> None:
        self._model = model
        self._rows: dict[int, Row] = {}
        self._columns: set[str] = set()

    def set(self, row: Row, **values: Any) -> None:
        for column, value in values.items():
            if getattr(row, column) != value:
                setattr(row, column, value)
                self._rows[row.pk] = row
                self._columns.add(column)

    def save(self) -> None:
        columns = ["id", *sorted(self._columns)]
        rows = self._rows.values()
        update(self._model, [{column: getattr(row, column) for column in columns} for row in rows])


def light_rows(rows: models.QuerySet[Row], *columns: str) -> list[Row]:
    """Return stand-ins for the rows, with only their ids and these columns, for `Changes`.

    A model's instance takes five times as long to make.
    """
    values = rows.values("id", "pk", *columns)
    return cast(list[Row], [SimpleNamespace(**one) for one in values])
