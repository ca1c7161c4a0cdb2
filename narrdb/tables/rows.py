"""Read a table's rows from its view, in reading order."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from psycopg import sql

from annotations.finding import find_book, find_collection
from narrdb.tables.table import SCHEMA, Table, Type

Row = dict[str, Any]

# A thousand chunks with their vectors take about 15 MB as Python objects.
_BATCH = 1000
# As these types, the driver gives lists and dictionaries instead of text.
_READ_AS = {Type.VECTOR: "::real[]", Type.JSON: "::json"}


@dataclass(frozen=True)
class Selection:
    """The rows of a table that belong to some books, or to all if `slugs` is None."""

    table: Table
    slugs: list[str] | None = None

    def stream(self) -> Generator[Row, None, None]:
        """Every row, from one snapshot, without holding them all. Close it if you stop early."""
        # Outside a transaction, PostgreSQL would compute the whole result before sending any.
        with transaction.atomic(), connection.chunked_cursor() as cursor:
            cursor.execute(*self._query())
            while batch := cursor.fetchmany(_BATCH):
                yield from self._named(batch)

    def page(self, limit: int, after: Sequence[Any] = ()) -> list[Row]:
        """The first rows whose key comes after the one given."""
        with connection.cursor() as cursor:
            cursor.execute(*self._query(limit, after))
            return self._named(cursor.fetchall())

    def _named(self, records: Sequence[Sequence[Any]]) -> list[Row]:
        names = self.table.column_names
        return [dict(zip(names, record, strict=True)) for record in records]

    def _query(self, limit: int | None = None, after: Sequence[Any] = ()) -> tuple[str, list[Any]]:
        table = self.table
        key = ", ".join(map(_quoted, table.key))
        conditions = ["true"]
        values: list[Any] = []
        if self.slugs is not None:
            conditions.append(f"{_quoted(table.book_column)} = ANY(%s)")
            values.append(self.slugs)
        if after:
            # The key spans joined tables, so only its first column alone can use an index.
            conditions.append(f"{_quoted(table.key[0])} >= %s")
            conditions.append(f"({key}) > ({', '.join(['%s'] * len(after))})")
            values += [after[0], *after]
        columns = ", ".join(
            _quoted(column.name) + _READ_AS.get(column.type, "") for column in table.columns
        )
        query = (
            f"SELECT {columns} FROM {_quoted(SCHEMA, table.name)} "
            f"WHERE {' AND '.join(conditions)} ORDER BY {key} LIMIT %s"
        )
        return query, [*values, limit]


def select(table: Table, *, book: str | None = None, collection: str | None = None) -> Selection:
    """The table's rows for the book with this slug, the collection of this name, or both."""
    slugs = None if book is None else [find_book(book).slug]
    if collection is not None:
        members = find_collection(collection).books.values_list("slug", flat=True)
        slugs = [slug for slug in members if slugs is None or slug in slugs]
    return Selection(table, slugs)


def _quoted(*names: str) -> str:
    return sql.Identifier(*names).as_string()
