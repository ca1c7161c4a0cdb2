"""Find the database, start it if it is embedded, and tell and outlast its failures."""

import errno
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import dj_database_url
import psycopg
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from psycopg.errors import DiskFull

from analysis.errors import UserError
from narrdb.database.embedded import EmbeddedServer, mark_in_use

# Long enough for a distant server, short enough that a wrong address does not look like a hang.
_CONNECT_SECONDS = 10
# Connections are reused, since each new one costs a password exchange and a process.
_CONNECTION_LIFE_SECONDS = 600
Result = TypeVar("Result")
# Django wraps psycopg's errors, except those of a COPY.
DATABASE_ERRORS = (OperationalError, InterfaceError, psycopg.OperationalError)
# SQLSTATE's classes for a broken connection, and for a server that is stopping or starting.
_CONNECTION_LOST_STATES = ("08", "57P")
# A restart takes seconds, and recovery after a crash up to a few minutes.
_RECONNECT_SECONDS = 300
_POLL_SECONDS = 0.5
# Work that brings the server down each time must not do so for ever.
_MAX_RETRIES = 5

logger = logging.getLogger(__name__)


def database_url() -> str:
    return os.environ.get("DATABASE_URL", "").strip()


def database_settings(home: Path) -> dict[str, Any]:
    """Return the entry for DATABASES: the database in DATABASE_URL, else the embedded server."""
    url = database_url()
    database = _parse(url) if url else EmbeddedServer(home).django_settings()
    options = {"connect_timeout": _CONNECT_SECONDS, **database.get("OPTIONS", {})}
    return database | {
        "CONN_MAX_AGE": _CONNECTION_LIFE_SECONDS,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": options | {"application_name": "narrdb"},
    }


def embedded_server() -> EmbeddedServer | None:
    """This home's server, unless DATABASE_URL names another."""
    return None if database_url() else EmbeddedServer(settings.NARRDB_HOME)


def start_server() -> bool:
    """Have the embedded server running, if it is the one in use; true if this call started it."""
    server = embedded_server()
    if server is None:
        return False
    mark_in_use(server.home)
    started = server.start()
    connection.settings_dict["PASSWORD"] = server.django_settings()["PASSWORD"]
    return started


def full_disk_message(error: BaseException | None) -> str:
    """Return a sentence if the error comes of a full disk, and otherwise an empty string."""
    if isinstance(_as_psycopg_raised(error), DiskFull):
        return "The database's disk is full: free some space, then try again."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full: free some space, then try again."
    return ""


def describe_database_error(error: Exception) -> str:
    return full_disk_message(error) or f"The database is not available: {first_line(error)}."


def first_line(error: Exception) -> str:
    """Return the error's first line without a full stop, so that it can end another sentence."""
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")


def is_connection_lost(error: BaseException | None) -> bool:
    """Whether the error cost this process its connection, and so its locks.

    The connection itself cannot tell, since Django replaces it when a rollback fails.
    """
    state = getattr(_as_psycopg_raised(error), "sqlstate", None)
    return isinstance(error, DATABASE_ERRORS) and (
        state is None or state.startswith(_CONNECTION_LOST_STATES)
    )


def restart_if_crashed() -> None:
    """Start the embedded server if it has died. One that was told to stop stays stopped."""
    if (server := embedded_server()) and server.revive():
        logger.warning("The embedded PostgreSQL had died, and has been started again.")


def retry_on_disconnect(work: Callable[[], Result]) -> Result:
    """Do work that is safe to repeat, and repeat it if the database goes away and comes back."""
    for _ in range(_MAX_RETRIES):
        try:
            return work()
        except DATABASE_ERRORS as error:
            if not is_connection_lost(error):
                raise
            logger.warning("%s Waiting for it.", describe_database_error(error))
            _reconnect()
    return work()


@contextmanager
def read_snapshot() -> Iterator[None]:
    """Read the database as of one moment. Inside a transaction, that one's rules stay."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic(), connection.cursor() as cursor:
        if is_outermost:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _parse(url: str) -> dict[str, Any]:
    try:
        database = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql" or not database.get("NAME"):
        # The value is not repeated, because it may hold a password.
        raise UserError(
            "DATABASE_URL must name a PostgreSQL database, as in postgresql://USER:PASSWORD@HOST/"
            "NAME, with any punctuation in the password percent-encoded."
        )
    return database


def _reconnect() -> None:
    deadline = time.monotonic() + _RECONNECT_SECONDS
    while True:
        connection.close()
        try:
            restart_if_crashed()
            connection.ensure_connection()
        except OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)
        else:
            return


def _as_psycopg_raised(error: BaseException | None) -> BaseException | None:
    return error.__cause__ if isinstance(error, OperationalError) else error
