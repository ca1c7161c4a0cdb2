"""Every public table by name, and the SQL views in the schema `corpus` that follow from them."""

import hashlib
from collections.abc import Iterator

from django.db import connection, transaction
from django.utils.module_loading import import_string
from psycopg import sql

from analysis.errors import UserError
from annotations.locks import lock_until_commit
from narrdb import features
from narrdb.pipeline.vectors import VECTOR_COLUMNS, vector_width
from narrdb.tables.definitions import SCHEMA, Table, Type

TABLES: dict[str, Table] = {table.name: table for table in map(import_string, features.TABLES)}


def find_table(name: str) -> Table:
    if name not in TABLES:
        raise UserError(f"There is no table {name!r}; choose from {', '.join(TABLES)}.")
    return TABLES[name]


def install_views() -> None:
    """Create or update the views. Call it after migrating; it is one query if nothing changed."""
    if _is_installed():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        lock_until_commit("install views")
        if _is_installed():
            return
        schema = sql.Identifier(SCHEMA)
        statements = [
            sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(schema),
            *(statement for table in TABLES.values() for statement in _statements(table)),
            sql.SQL("COMMENT ON SCHEMA {} IS {}").format(schema, _stamp()),
        ]
        cursor.execute(sql.SQL(";\n").join(statements).as_string(connection.connection))


def drop_vector_views() -> None:
    """Drop the views that read a vector, so that its column can be altered."""
    with connection.cursor() as cursor:
        for model, column in VECTOR_COLUMNS:
            cursor.execute(
                "SELECT view_name FROM information_schema.view_column_usage WHERE view_schema = %s"
                " AND view_name = ANY(%s) AND table_name = %s AND column_name = %s",
                [SCHEMA, list(TABLES), model._meta.db_table, column],
            )
            for (name,) in cursor.fetchall():
                # Never with CASCADE: somebody's own views may stand on top.
                cursor.execute(f"DROP VIEW {SCHEMA}.{name}")


def vector_type() -> str:
    """Return the SQL type of this library's vectors."""
    return f"halfvec({vector_width()})"


def _stamp() -> str:
    digest = hashlib.sha256(repr(TABLES).encode()).hexdigest()
    return f"The public tables of narrdb (definitions {digest})."


def _is_installed() -> bool:
    """The views are counted too, because dropping a stored column drops those that read it."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT obj_description(space.oid, 'pg_namespace'), count(*)
            FROM pg_namespace AS space JOIN pg_class ON relnamespace = space.oid
            WHERE nspname = %s AND relname = ANY(%s) GROUP BY space.oid""",
            [SCHEMA, list(TABLES)],
        )
        return cursor.fetchone() == (_stamp(), len(TABLES))


def _statements(table: Table) -> Iterator[sql.Composed]:
    view = sql.Identifier(SCHEMA, table.name)
    # Replacing a view spares users' own views on top of it, but can only add columns at its end.
    names = dict.fromkeys([*_installed_columns(table), *(one.name for one in table.columns)])
    selected = sql.SQL(", ").join(
        sql.SQL("({})::{} AS {}").format(
            sql.SQL(column.expression),
            sql.SQL(vector_type() if column.type is Type.VECTOR else column.type.value),
            sql.Identifier(column.name),
        )
        for column in map(table.column, names)
    )
    yield sql.SQL(
        "CREATE OR REPLACE VIEW {} WITH (security_barrier = {}) AS SELECT {} FROM {}"
    ).format(view, table.hides_rows, selected, sql.SQL(table.source))
    yield sql.SQL("COMMENT ON VIEW {} IS {}").format(view, table.description)
    for column in table.columns:
        yield sql.SQL("COMMENT ON COLUMN {} IS {}").format(
            sql.Identifier(SCHEMA, table.name, column.name), column.description
        )


def _installed_columns(table: Table) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) ORDER BY attnum",
            [f"{SCHEMA}.{table.name}"],
        )
        return [name for (name,) in cursor.fetchall()]
