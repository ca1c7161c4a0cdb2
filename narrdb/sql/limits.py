"""How long a query may run, how much memory it may use, and how much it may return.

PostgreSQL has no setting that bounds a backend's memory or ends every query, so a superuser
installs two functions that ask the operating system of the database's own machine. That works
alike for the embedded server and an outside one.
"""

import logging
import math
import os
from dataclasses import dataclass
from functools import cache
from typing import Any

import psycopg
from django.db import connection

from analysis.errors import UserError

# PostgreSQL counts a timeout in milliseconds, in 32 bits.
_LONGEST_SECONDS = 2_000_000
_MOST = 10**12
GUARD = "narrdb_guard"  # the schema of those functions
APPLICATION = "narrdb sql"
# Twice what the widest vector search may keep. Six queries at once fit on a laptop.
MEMORY_BYTES = 512 * 2**20
# After this long past its deadline, the process that began a query is taken to have died.
_ABANDONED_SECONDS = 10
# A backend that heeds signals at all ends in milliseconds.
_TERMINATE_MILLISECONDS = 2000
_FIRST_WITH_LOGIN_TRIGGERS = 170000
_PRIVILEGED = "LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp"
# Past the limit malloc fails, which is an ordinary error of that one query.
_LIMIT_MEMORY = f"""CREATE FUNCTION {GUARD}.limit_memory() RETURNS boolean {_PRIVILEGED} AS $$
BEGIN
  EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L',
    'prlimit --data={MEMORY_BYTES} --pid ' || pg_backend_pid());
  RETURN true;
EXCEPTION WHEN external_routine_exception THEN
  RETURN false;
END $$"""
# SIGKILL would restart every connection. SIGFPE is the one signal whose handler raises an error at
# once, without waiting for the query to look. That is safe only in a pure computation, so it is
# kept for a backend that has ignored a termination and is not waiting for a lock or the disk.
# Callers take turns, so that no second signal meets a backend that is already tidying up.
_STOP_QUERIES = f"""CREATE FUNCTION {GUARD}.stop_queries(late integer) RETURNS void {_PRIVILEGED}
AS $$ DECLARE backend integer; BEGIN
  PERFORM pg_stat_clear_snapshot();
  FOR backend IN SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'
    AND (pid = late AND usename IN ('{{console}}', '{{reader}}')
      OR usename = '{{console}}' AND extract(epoch FROM clock_timestamp() - backend_start)
        > substring(application_name, '^{APPLICATION} ([0-9]+) s$')::numeric + {_ABANDONED_SECONDS})
  LOOP
    PERFORM pg_advisory_xact_lock(hashtext('{GUARD}'), backend);
    PERFORM pg_terminate_backend(backend, {_TERMINATE_MILLISECONDS});
    PERFORM pg_stat_clear_snapshot();
    IF EXISTS (SELECT FROM pg_stat_activity WHERE pid = backend AND wait_event IS NULL) THEN
      EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L',
        'kill -FPE ' || backend || ' || true');
    END IF;
  END LOOP;
END $$"""
_ON_LOGIN = f"""CREATE FUNCTION {GUARD}.on_login() RETURNS event_trigger {_PRIVILEGED} AS $$
BEGIN
  IF session_user = '{{reader}}' THEN PERFORM {GUARD}.limit_memory(); END IF;
END $$"""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    # A result is held in memory whole, so that it can say at its start whether it was cut.
    rows: int = 100_000
    megabytes: float = 50

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= _LONGEST_SECONDS:
            raise UserError(f"The time limit must be above 0 and at most {_LONGEST_SECONDS:,} s.")
        if not (0 < self.rows <= _MOST and 0 < self.megabytes <= _MOST):
            raise UserError(f"The row and size limits must be above 0 and at most {_MOST:,}.")

    @property
    def bytes(self) -> int:
        return round(self.megabytes * 1_000_000)


def configured_limits() -> Limits:
    try:
        return Limits(
            float(os.environ.get("NARRDB_SQL_SECONDS") or Limits.seconds),
            int(os.environ.get("NARRDB_SQL_ROWS") or Limits.rows),
            float(os.environ.get("NARRDB_SQL_MEGABYTES") or Limits.megabytes),
        )
    except ValueError:
        raise UserError(
            "NARRDB_SQL_SECONDS and NARRDB_SQL_MEGABYTES take a number, "
            "and NARRDB_SQL_ROWS a whole number."
        ) from None


def guard_statements() -> list[str]:
    """Return the statements that install the functions, as templates for `roles` to fill in."""
    statements = [
        f"DROP SCHEMA IF EXISTS {GUARD} CASCADE",
        f"CREATE SCHEMA {GUARD}",
        _LIMIT_MEMORY,
        _STOP_QUERIES,
    ]
    if connection.pg_version >= _FIRST_WITH_LOGIN_TRIGGERS:  # type: ignore[attr-defined]
        trigger = f"CREATE EVENT TRIGGER {GUARD} ON login EXECUTE FUNCTION {GUARD}.on_login()"
        statements += [_ON_LOGIN, trigger]
    return [
        *statements,
        f"REVOKE ALL ON ALL FUNCTIONS IN SCHEMA {GUARD} FROM PUBLIC",
        f"GRANT USAGE ON SCHEMA {GUARD} TO {{owner}}, {{both}}",
        f"GRANT EXECUTE ON FUNCTION {GUARD}.limit_memory TO {{both}}",
        f"GRANT EXECUTE ON FUNCTION {GUARD}.stop_queries TO {{owner}}",
    ]


def limit_memory(opened: psycopg.Connection[Any]) -> None:
    """Limit this connection's backend to `MEMORY_BYTES`, for the rest of its life."""
    if opened.execute(f"SELECT {GUARD}.limit_memory()").fetchone() != (True,):
        _warn_of_no_limit()


def announce_deadline(opened: psycopg.Connection[Any], seconds: float) -> int:
    """Show the time limit to any process that calls `stop_queries`; return the backend's pid."""
    opened.execute(f"SET application_name = '{APPLICATION} {math.ceil(seconds)} s'")
    ((pid,),) = opened.execute("SELECT pg_backend_pid()")
    return int(pid)


def stop_queries(late: int | None = None) -> None:
    """End the backend `late`, and any whose query was abandoned and is past its deadline."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_namespace WHERE nspname = %s AND has_schema_privilege(oid, 'USAGE')",
            [GUARD],
        )
        if cursor.rowcount:
            cursor.execute(f"SELECT {GUARD}.stop_queries(%s::integer)", [late])


@cache
def _warn_of_no_limit() -> None:
    logger.warning(
        "Warning: the memory of users' SQL is not limited, because the database's machine "
        "could not run prlimit, which is part of Linux's util-linux."
    )
