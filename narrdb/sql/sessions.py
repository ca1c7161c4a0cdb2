"""Connect as one of the restricted roles, within a deadline, or tell another program how to."""

import json
import os
import shlex
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from django.db import connection
from psycopg.conninfo import make_conninfo

from analysis.errors import UserError
from narrdb.sql import limits, roles
from narrdb.sql.roles import READER
from narrdb.tables.definitions import SCHEMA

Session = psycopg.Connection[Any]
_CANCEL_SECONDS = 2
# Extensions' own tables, such as PostGIS's list of projections, are public by design.
_BEYOND_THE_CORPUS = f"""
SELECT 'has the rights of ' || quote_ident(rolname) FROM pg_roles
WHERE pg_has_role(oid, 'MEMBER') AND (rolname <> current_user OR rolsuper)
UNION ALL
SELECT 'has rights on ' || relation.oid::regclass
FROM pg_class AS relation JOIN pg_namespace AS space ON space.oid = relnamespace
WHERE relkind IN ('r', 'v', 'm', 'p', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
    AND (has_table_privilege(relation.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')
        OR nspname <> '{SCHEMA}' AND has_any_column_privilege(relation.oid, 'SELECT'))
    AND NOT EXISTS (SELECT FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND objid = relation.oid AND deptype = 'e')
LIMIT 1"""
_SHOWN = ("host", "port", "dbname", "user", "password", "sslmode")


class NoRoleError(UserError):
    """SQL is off until a superuser has run `statements`."""

    def __init__(self, role: roles.Role, *, can_log_in: bool = False) -> None:
        fault, remedy = (
            ("lacks the restrictions that only a superuser can set", "")
            if can_log_in
            else ("cannot log in", "let it in (pg_hba.conf) and ")
        )
        self.reason = (
            f"SQL is off, because the role {role.name} {fault}. A superuser of the database "
            f"server must {remedy}run these statements in narrdb's database:"
        )
        self.statements = roles.administrators_statements()
        super().__init__(f"{self.reason}\n\n{self.statements}")


def login(role: roles.Role) -> dict[str, str]:
    """libpq's parameters: our own way to the server, under the role's name."""
    connection.ensure_connection()
    info = connection.connection.info
    ours = {
        name: value
        for name, value in info.get_parameters().items()
        if name not in {"options", "passfile", "service", "application_name"}
    }
    place = {"host": info.host, "port": str(info.port), "dbname": info.dbname}
    ours.pop("hostaddr", None)
    return ours | place | {"user": role.name, "password": role.password}


@contextmanager
def session(role: roles.Role, settings: dict[str, str]) -> Iterator[Session]:
    """One read-only transaction, which is never committed."""
    opened = _connect(role)
    try:
        opened.read_only = True
        opened.execute(";".join(f"SET {roles.assignment(*one)}" for one in settings.items()))
        if excess := opened.execute(_BEYOND_THE_CORPUS).fetchone():
            raise UserError(
                f"SQL is off, because the role {role.name} {excess[0]}: "
                "have the database's administrator revoke them."
            )
        limits.limit_memory(opened)
        yield opened
    finally:
        opened.close()


@contextmanager
def deadline(opened: Session, seconds: float) -> Iterator[None]:
    """End the block's query after `seconds`, even if it ignores a cancellation."""
    pid = limits.announce_deadline(opened, seconds)
    expired = threading.Event()
    line = socket.socket(fileno=os.dup(opened.fileno()))

    def stop() -> None:
        expired.set()
        with suppress(psycopg.Error):
            opened.cancel_safe(timeout=_CANCEL_SECONDS)
        # A few of the server's loops never look for a cancellation.
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        yield
    except psycopg.Error:
        if expired.is_set():
            raise UserError(f"The query was stopped at its time limit of {seconds:g} s.") from None
        raise
    finally:
        timer.cancel()
        timer.join()
        line.close()
        if expired.is_set():
            limits.stop_queries(pid)


def connection_details() -> dict[str, str]:
    """Tried first, so that what is printed works and reaches only the corpus."""
    with session(READER, {}):
        return {name: value for name, value in login(READER).items() if name in _SHOWN}


def conninfo(details: dict[str, str]) -> str:
    return make_conninfo("", **details)


def recipes(details: dict[str, str]) -> str:
    joined = conninfo(details)
    arguments = ", ".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in details.items()
    )
    attached = joined.replace("'", "''")
    return f"""# psql
psql {shlex.quote(joined)}

# R
corpus <- DBI::dbConnect(RPostgres::Postgres(), {arguments})

# DuckDB
ATTACH '{attached}' AS narrdb (TYPE postgres, SCHEMA '{SCHEMA}', READ_ONLY);"""


def _connect(role: roles.Role, *, may_repair: bool = True) -> Session:
    parameters: dict[str, Any] = login(role) | {"application_name": limits.APPLICATION}
    try:
        # A raw cursor leaves a % alone.
        opened = psycopg.connect(**parameters, cursor_factory=psycopg.RawCursor)
    except psycopg.OperationalError as error:
        # libpq gives no error code for a failed login.
        if "too many" in str(error):
            raise UserError("Too many queries are running; try again in a moment.") from None
        if not may_repair:
            raise NoRoleError(role) from error
    else:
        if opened.execute(roles.IS_HARDENED).fetchone() == (True,):
            opened.rollback()
            return opened
        opened.close()
        if not may_repair:
            raise NoRoleError(role, can_log_in=True)
    # A reader or another secret key may have changed the password, or an administrator the rights.
    roles.install(again=True)
    return _connect(role, may_repair=False)
