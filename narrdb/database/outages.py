"""Telling what is wrong with the database or the disk, and waiting for a restart to pass."""

import errno
import logging
import time
from collections.abc import Callable
from typing import TypeVar

import psycopg
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from psycopg.errors import DiskFull

from narrdb.database.embedded import EmbeddedServer
from narrdb.database.location import database_url

Result = TypeVar("Result")

# Django wraps psycopg's errors, except those of a COPY.
DATABASE_ERRORS = (OperationalError, InterfaceError, psycopg.OperationalError)
# SQLSTATE's classes for a broken connection, and for a server that is stopping or starting.
_OUTAGES = ("08", "57P")
# A restart takes seconds, and recovery after a crash up to a few minutes.
_PATIENCE_SECONDS = 300
_POLL_SECONDS = 0.5
# Work that brings the server down each time must not do so for ever.
_MOST_OUTAGES = 5

logger = logging.getLogger(__name__)


def full_disk(error: BaseException | None) -> str:
    """A sentence if the error comes of a full disk, and otherwise nothing."""
    if isinstance(_as_psycopg_raised(error), DiskFull):
        return "The database's disk is full: free some space, then try again."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full: free some space, then try again."
    return ""


def explained(error: Exception) -> str:
    return full_disk(error) or f"The database is not available: {first_line(error)}."


def first_line(error: Exception) -> str:
    """Without a full stop, so that it can end another sentence."""
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")


def is_outage(error: BaseException | None) -> bool:
    """Whether the error cost this process its connection, and so any claim.

    The connection itself cannot tell, since Django replaces it when a rollback fails.
    """
    state = getattr(_as_psycopg_raised(error), "sqlstate", None)
    return isinstance(error, DATABASE_ERRORS) and (state is None or state.startswith(_OUTAGES))


def revive_server() -> None:
    """Start the embedded server if it has died. One that was told to stop stays stopped."""
    if not database_url() and EmbeddedServer(settings.NARRDB_HOME).revive():
        logger.warning("The embedded PostgreSQL had died, and has been started again.")


def patiently(work: Callable[[], Result]) -> Result:
    """Do work that is safe to repeat, and repeat it if the database goes away and comes back."""
    for _ in range(_MOST_OUTAGES):
        try:
            return work()
        except DATABASE_ERRORS as error:
            if not is_outage(error):
                raise
            logger.warning("%s Waiting for it.", explained(error))
            _reconnect()
    return work()


def _reconnect() -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        connection.close()
        try:
            revive_server()
            connection.ensure_connection()
        except OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)
        else:
            return


def _as_psycopg_raised(error: BaseException | None) -> BaseException | None:
    return error.__cause__ if isinstance(error, OperationalError) else error
