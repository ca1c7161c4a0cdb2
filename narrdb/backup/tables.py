"""narrdb's tables as the database has them, which may be behind or ahead of the models."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.db import connection
from psycopg import sql

from narrdb.database.schema import MigrationHistory

# Nobody's work is in these. Tasks and sessions are signed with a key that the next installation
# may not have, and tasks are pickles, which must not come from a file. Workers queue afresh.
TRANSIENT_APPS = ("django_q", "sessions")
_TRANSIENT_TABLES = (
    *("django_q_", "django_session", "django_migrations"),
    *("annotations_loginattempt", "annotations_submission"),
)

# Whatever the server's defaults: exact numbers, one spelling of each value, and time enough.
_SETTINGS = """
SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;
SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"""


def run(statement: str | sql.Composed, *values: Any) -> list[tuple[Any, ...]]:
    text = statement if isinstance(statement, str) else statement.as_string()
    with connection.cursor() as cursor:
        cursor.execute(text, values or None)
        return cursor.fetchall() if cursor.description else []


def identifiers(names: Iterable[str], *schema: str) -> sql.Composed:
    return sql.SQL(", ").join(sql.Identifier(*schema, name) for name in names)


def use_standard_settings() -> None:
    run(_SETTINGS)


def own_tables(history: MigrationHistory) -> list[str]:
    """Return narrdb's tables. Others may share the database, and are not saved or replaced."""
    present = connection.introspection.table_names()
    if history.is_ahead:
        # A later release's models are unknown here, but Django names a table after its app.
        prefixes = tuple(f"{app}_" for app in (*history.loader.migrated_apps, "django"))
        return [name for name in present if name.startswith(prefixes)]
    applied = [key for key in history.applied if key in history.loader.graph.nodes]
    registry = history.loader.project_state(applied).apps if history.is_behind else apps
    models = registry.get_models(include_auto_created=True)
    names = {"django_migrations", *(model._meta.db_table for model in models)}
    return [name for name in present if name in names]


def without_transient(tables: Iterable[str]) -> list[str]:
    return [name for name in tables if not name.startswith(_TRANSIENT_TABLES)]


def columns(table: str) -> dict[str, str | None]:
    """Return the columns that are not generated, each with its sequence if it has one."""
    return dict(
        run(
            """SELECT attname, pg_get_serial_sequence(attrelid::regclass::text, attname)
            FROM pg_attribute WHERE attrelid = quote_ident(%s)::regclass
                AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum""",
            table,
        )
    )
