"""Read a table's rows from its view, in reading order.

Filters on columns are named as in `speaker`, `year__gte` or `text__contains`.
"""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.dateparse import parse_datetime
from psycopg import sql

from analysis.document.names import fold
from analysis.emotion import dynamics
from analysis.errors import UserError
from annotations.character_names import UnclearNameError, called_in_books
from annotations.in_force.sections import find_work
from annotations.lookups import find_book, find_collection
from annotations.models import Book, Collection, Entity
from narrdb.pipeline.freshness import Scope
from narrdb.pipeline.vectors import from_binary
from narrdb.tables.definitions import SCHEMA, Column, Table, Type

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
_NAME_COLUMNS = """speaker model_speaker outer_speaker addressee voice character entity source
    target narrator recipient""".split()
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
Row = dict[str, Any]
# Read like this, a vector need not be parsed, and JSON comes as lists and dictionaries.
_READ_AS = {Type.VECTOR: "halfvec_send({})", Type.JSON: "{}::json"}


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
    found = {one.name: one for column in table.exported for one in _filters(column)}
    if "works__contains" in found:
        found["work"] = replace(found["works__contains"], name="work")
    return found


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
            name: from_binary([value])[0] if kind is Type.VECTOR else value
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
    """Return the rows of a book or a collection that pass the filters, still unread.

    `book` is a slug; `where` has the text for each filter; `columns` are parted by commas.
    """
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
        if name == "work" and book is not None and fold(value) != fold(found.title):
            value = find_work(found, value).title
        conditions.append(
            _name_condition(table, name, value, entities) or (filters[name].condition, value)
        )
    books = _books(book or (where or {}).get("book"), shelf)
    scope = Scope(table.stages, books, is_of_analysed=table.precedes_analysis)
    return Selection(table, _chosen(table, columns), conditions, scope)


def _name_condition(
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
