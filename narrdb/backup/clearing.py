"""Make room for a restore, inside its transaction."""

import time

from django.db import DatabaseError, InternalError
from psycopg import sql
from psycopg.errors import DependentObjectsStillExist, LockNotAvailable

from analysis.errors import UserError
from narrdb.backup.tables import listed, run
from narrdb.database.schema import History
from narrdb.tables.catalogue import TABLES
from narrdb.tables.table import SCHEMA

# A process that has just ended leaves its connection behind for a moment.
_LINGER_SECONDS = 2
_LOCK_SECONDS = 10


def require_alone() -> None:
    """A worker would store what it had computed for one book under another with the same id."""
    deadline = time.monotonic() + _LINGER_SECONDS
    while run(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        " AND application_name LIKE 'narrdb%' AND pid <> pg_backend_pid()"
    ):
        if time.monotonic() > deadline:
            raise UserError(
                "narrdb is using this database: stop `narrdb serve` and every worker, "
                "let other commands finish, and restore again."
            )
        time.sleep(0.1)


def lock(tables: list[str]) -> None:
    """So that nothing is saved between the safety copy and the end."""
    run(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
    try:
        run(sql.SQL("LOCK TABLE {}").format(listed(tables)))
    except DatabaseError as error:
        if not isinstance(error.__cause__, LockNotAvailable):
            raise
        raise UserError(
            "Another program, such as psql or R, is reading this database: "
            "close it and restore again."
        ) from None


def drop(history: History, tables: list[str]) -> None:
    """Never with CASCADE: what somebody has built on top is in no backup."""
    present = run("SELECT viewname FROM pg_views WHERE schemaname = %s", SCHEMA)
    views = [name for (name,) in present if name in TABLES or history.is_ahead]
    try:
        if views:
            run(sql.SQL("DROP VIEW {}").format(listed(views, SCHEMA)))
        run(sql.SQL("DROP TABLE {}").format(listed(tables)))
    except InternalError as error:
        if not isinstance(cause := error.__cause__, DependentObjectsStillExist):
            raise
        first = (cause.diag.message_detail or "").partition("\n")[0]
        raise UserError(
            f"Nothing was changed, because {first}: drop it, restore, and create it again."
        ) from None
    for (function,) in run(
        "SELECT oid::regprocedure::text FROM pg_proc WHERE starts_with(proname, 'annotations_')"
        " AND pronamespace = quote_ident(current_schema)::regnamespace"
    ):
        run(f"DROP FUNCTION {function}")
