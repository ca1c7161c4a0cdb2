"""Read a table's rows from its view, in reading order."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from psycopg import sql

from analysis.errors import UserError
from annotations.finding import find_book, find_collection
from annotations.models import Book, Collection, Entity
from narrdb.pipeline.freshness import Scope
from narrdb.pipeline.vectors import from_binary
from narrdb.tables.filters import filters_of, name_condition
from narrdb.tables.table import SCHEMA, Table, Type

Row = dict[str, Any]

# Read like this, a vector need not be parsed, and JSON comes as lists and dictionaries.
_READ_AS = {Type.VECTOR: "halfvec_send({})", Type.JSON: "{}::json"}


@dataclass(frozen=True)
class Selection:
    """Some columns of the rows that meet every condition."""

    table: Table
    types: Mapping[str, Type]  # of the chosen columns, in order
    conditions: Sequence[tuple[str, Any]]  # each is SQL with one placeholder, and its value
    scope: Scope  # what must be up to date for these rows to be

    def stream(self) -> Generator[Row, None, None]:
        """Every row, from one snapshot, without holding them all. Close it if you stop early."""
        # Outside a transaction, PostgreSQL would compute the whole result before sending any.
        with transaction.atomic(), connection.chunked_cursor() as cursor:
            cursor.execute(*self._query())
            while batch := cursor.fetchmany(self.table.batch):
                yield from map(self._named, batch)

    def page(self, limit: int, after: Sequence[Any] = ()) -> tuple[list[Row], list[Any]]:
        """The first rows after the given key, and the key to go on from if there are more."""
        limit = min(limit, self.table.batch)
        with connection.cursor() as cursor:
            cursor.execute(*self._query(limit + 1, after))
            records = cursor.fetchall()
        key = list(records[limit - 1][len(self.types) :]) if len(records) > limit else []
        return list(map(self._named, records[:limit])), key

    def _named(self, record: Sequence[Any]) -> Row:
        return {
            name: from_binary(value)[0] if kind is Type.VECTOR else value
            for (name, kind), value in zip(self.types.items(), record, strict=False)
        }

    def _query(self, limit: int | None = None, after: Sequence[Any] = ()) -> tuple[str, list[Any]]:
        table = self.table
        key = ", ".join(_quoted(table.name, name) for name in table.key)
        conditions = ["true", *(condition for condition, _ in self.conditions)]
        values = [value for _, value in self.conditions]
        if after:
            # The key spans joined tables, so only its first column alone can use an index.
            conditions.append(f"{_quoted(table.key[0])} >= %s")
            conditions.append(f"({key}) > ({', '.join(['%s'] * len(after))})")
            values += [after[0], *after]
        columns = ", ".join(
            _READ_AS.get(kind, "{}").format(_quoted(name)) for name, kind in self.types.items()
        )
        query = (
            f"SELECT {columns}, {key} FROM {_source(table)} "
            f"WHERE {' AND '.join(conditions)} ORDER BY {key} LIMIT %s"
        )
        return query, [*values, limit]


def select(
    table: Table,
    *,
    book: str | None = None,
    collection: str | None = None,
    where: Mapping[str, str] | None = None,
    columns: str = "",
) -> Selection:
    """`book` is a slug; `where` has the text for each filter; `columns` are parted by commas."""
    conditions: list[tuple[str, Any]] = []
    if not table.book_column and (book, collection) != (None, None):
        raise UserError(
            f"The rows of {table.name} belong to no book; leave out the book and the collection."
        )
    entities, shelf = Entity.objects.filter(is_listed=True), None
    if book is not None:
        found = find_book(book)
        entities = entities.filter(book=found)
        conditions.append((f"{_quoted(table.book_column)} = %s", found.slug))
    if collection is not None:
        shelf = find_collection(collection)
        entities = entities.filter(book__collections=shelf)
        members = shelf.books.order_by().values_list("slug", flat=True)
        conditions.append((f"{_quoted(table.book_column)} = ANY(%s)", list(members)))
    filters = filters_of(table) if where else {}
    for name, text in (where or {}).items():
        if name not in filters:
            raise UserError(
                f"There is no filter {name!r}. Name one of {', '.join(table.column_names)}, "
                "alone or with __gte, __lte, __contains or __isnull as its type allows."
            )
        value = filters[name].value(text)
        conditions.append(
            name_condition(table, name, value, entities) or (filters[name].condition, value)
        )
    scope = Scope(table.stages, _books(book or (where or {}).get("book"), shelf))
    return Selection(table, _chosen(table, columns), conditions, scope)


def _books(slug: str | None, collection: Collection | None) -> QuerySet[Book] | None:
    """None stands for the whole library."""
    if slug is None and collection is None:
        return None
    books = Book.objects.all() if collection is None else collection.books.all()
    return books if slug is None else books.filter(slug=slug)


def _source(table: Table) -> str:
    if table.has_view:
        return _book_by_book(table) if table.hides_rows else _quoted(SCHEMA, table.name)
    columns = (
        f"({one.expression})::{one.type.value} AS {_quoted(one.name)}" for one in table.exported
    )
    return f"(SELECT {', '.join(columns)} FROM {table.source}) AS {_quoted(table.name)}"


def _book_by_book(table: Table) -> str:
    """No limit passes a view's security barrier, so a page would read all its rows. A slug does."""
    others = (_quoted("own", name) for name in table.column_names if name != "book")
    return f"""(
        SELECT books.slug AS book, {", ".join(others)} FROM {_quoted(SCHEMA, "books")}, LATERAL (
            SELECT * FROM {_quoted(SCHEMA, table.name)} WHERE book = books.slug OFFSET 0
        ) AS own
    ) AS {_quoted(table.name)}"""


def _chosen(table: Table, columns: str) -> dict[str, Type]:
    names = columns.replace(",", " ").split() or table.column_names
    for name in names:
        if name not in table.column_names:
            known = ", ".join(table.column_names)
            raise UserError(f"There is no column {name!r} in {table.name}; choose from {known}.")
    return {name: table.column(name).type for name in names}


def _quoted(*names: str) -> str:
    return sql.Identifier(*names).as_string()
