"""Write only the rows that a rerun changed, in one statement."""

import json
from typing import Any, Generic, TypeVar

from django.db import connection, models
from psycopg import sql

Row = TypeVar("Row", bound=models.Model)


class Changes(Generic[Row]):
    """Collects new values for rows of one table.

    Django's `bulk_update` builds a CASE per row and column, which for a novel's turns takes
    longer than predicting their speakers.
    """

    def __init__(self, model: type[Row]) -> None:
        self._table = model._meta.db_table
        self._rows: dict[int, Row] = {}
        self._columns: set[str] = set()

    def set(self, row: Row, **values: Any) -> None:
        """Give the row these values, named by column; each must be one that JSON can hold."""
        for column, value in values.items():
            if getattr(row, column) != value:
                setattr(row, column, value)
                self._rows[row.pk] = row
                self._columns.add(column)

    def save(self) -> None:
        if not self._rows:
            return
        columns = sorted(self._columns)
        statement = sql.SQL(
            "UPDATE {table} AS stored SET {assignments} "
            "FROM json_populate_recordset(NULL::{table}, %s::json) AS fresh "
            "WHERE stored.id = fresh.id"
        ).format(
            table=sql.Identifier(self._table),
            assignments=sql.SQL(", ").join(
                sql.SQL("{0} = fresh.{0}").format(sql.Identifier(column)) for column in columns
            ),
        )
        records = [
            {"id": key, **{column: getattr(row, column) for column in columns}}
            for key, row in self._rows.items()
        ]
        with connection.cursor() as cursor:
            cursor.execute(statement.as_string(), [json.dumps(records)])
