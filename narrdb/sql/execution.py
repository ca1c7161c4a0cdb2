"""Run a user's query within its limits."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg.errors import IndeterminateDatatype, InsufficientPrivilege, OutOfMemory

from analysis.errors import UserError
from narrdb.sql import columns, roles
from narrdb.sql.lexer import line_at
from narrdb.sql.limits import MEMORY_BYTES, Limits, configured_limits, stop_queries
from narrdb.sql.sessions import Session, deadline, session
from narrdb.sql.statements import Statement, Values, parse
from narrdb.tables.definitions import SCHEMA, Type

_SETTINGS = roles.SESSION | {
    # What the lexer and the readers of columns assume.
    "standard_conforming_strings": "on",
    "DateStyle": "ISO",
    "TimeZone": "UTC",
    # Compiling a plan cannot be cancelled, and takes longer than most queries.
    "jit": "off",
}
# What a cell costs in memory even if it is null.
_CELL_BYTES = 8
_LONGEST_ERROR = 300
_DESCRIBING = "SELECT * FROM ("


@dataclass(frozen=True)
class QueryResult:
    types: dict[str, Type]
    records: list[tuple[Any, ...]]
    cut: str | None
    """Why there are more rows than these, as a sentence."""
    seconds: float
    warning: str | None = None

    def rows(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.types, record, strict=True)) for record in self.records)


def run(text: str, values: Values | None = None, limits: Limits | None = None) -> QueryResult:
    limits = limits or configured_limits()
    statement = parse(text)
    bound = statement.bound(values or {})
    # The server's own timeout is for when this process dies first.
    backstop = {"statement_timeout": f"{math.ceil(limits.seconds) + 1}s"}
    stop_queries()
    with session(roles.CONSOLE, _SETTINGS | backstop) as opened:
        started = time.monotonic()
        try:
            with deadline(opened, limits.seconds):
                kinds = _describe(opened, statement, bound)
                fetched, cut = _fetch(opened, _measured(statement, kinds, limits), bound, limits)
        except psycopg.Error as error:
            raise UserError(_explained(error)) from None
        except UnicodeError:
            raise UserError("A query may not change its connection's encoding.") from None
    read = [
        columns.read(kind, [cells[place] for cells in fetched])
        for place, kind in enumerate(kinds.values())
    ]
    types = {name: kind for name, (kind, _) in zip(kinds, read, strict=True)}
    records = list(zip(*(cells for _, cells in read), strict=True))
    return QueryResult(types, records, cut, time.monotonic() - started, statement.warning)


def _describe(opened: Session, statement: Statement, bound: list[str | None]) -> dict[str, str]:
    """Each column's family of types, by its name."""
    try:
        # The server refuses to prepare more than one statement, whatever the lexer thought.
        cursor = opened.execute(
            f"{_DESCRIBING}{statement.text}\n) AS query LIMIT 0", bound, prepare=True
        )
    except psycopg.Error as error:
        if reason := _mistake(error, statement):
            raise UserError(reason) from None
        raise
    if not (described := cursor.description):
        raise UserError("The query selects no column.")
    types = opened.execute(
        "SELECT typname, typcategory FROM unnest($1::oid[]) WITH ORDINALITY AS _(oid, place)"
        " JOIN pg_type USING (oid) ORDER BY place",
        [[column.type_code for column in described]],
    )
    names = columns.distinct([column.name for column in described])
    return {name: columns.family(*found) for name, found in zip(names, types, strict=True)}


def _measured(statement: Statement, kinds: dict[str, str], limits: Limits) -> str:
    """Each row's size, and its cells unless it is over the limit all by itself."""
    aliases = [f"c{place}" for place in range(len(kinds))]
    cells = ", ".join(map(columns.as_text, aliases, kinds.values()))
    return f"""SELECT pg_column_size(cells)::bigint + {_CELL_BYTES * len(kinds)},
        CASE WHEN pg_column_size(cells) <= {limits.bytes} THEN cells END
        FROM (
            SELECT ARRAY[{cells}] AS cells
            FROM ({statement.text}\n) AS query ({", ".join(aliases)}) LIMIT {limits.rows + 1}
        ) AS measured"""


def _fetch(
    opened: Session, query: str, bound: list[str | None], limits: Limits
) -> tuple[list[columns.Cells], str | None]:
    fetched: list[columns.Cells] = []
    total = 0
    with closing(opened.cursor().stream(query, bound, binary=True)) as stream:  # type: ignore[type-var]
        for size, cells in stream:
            total += size
            if len(fetched) == limits.rows:
                return fetched, f"The result was cut at its limit of {limits.rows:,} rows."
            if total > limits.bytes:
                return fetched, (
                    f"The result was cut at its limit of {limits.megabytes:g} MB, "
                    f"before row {len(fetched) + 1:,}."
                )
            fetched.append(cells)
    return fetched, None


def _mistake(error: psycopg.Error, statement: Statement) -> str | None:
    """An error in terms of what the user wrote, if it points to a part of that."""
    number = re.search(r"\$([0-9]+)", error.diag.message_primary or "")
    if isinstance(error, IndeterminateDatatype) and number:
        name = statement.slots[int(number[1]) - 1].name
        return f"PostgreSQL cannot tell the type of :{name}; cast it, as in :{name}::text."
    if not error.diag.statement_position:
        return None
    offset = int(error.diag.statement_position) - 1 - len(_DESCRIBING)
    if offset >= len(statement.text):
        return "The query ends too soon."
    return _explained(error, f" on line {line_at(statement.text, max(offset, 0))}")


def _explained(error: psycopg.Error, place: str = "") -> str:
    said = error.diag.message_primary or "the connection to the database was lost"
    said = " ".join(said[:_LONGEST_ERROR].split()) + ("…" if len(said) > _LONGEST_ERROR else "")
    advice = error.diag.message_hint or ""
    if isinstance(error, InsufficientPrivilege):
        advice = f"A query can only read the schema {SCHEMA}."
    if isinstance(error, OutOfMemory):
        advice = f"A query may use {MEMORY_BYTES // 2**20} MB."
    return f"The query failed{place}: {said.rstrip('.')}. {advice[:_LONGEST_ERROR]}".strip()
