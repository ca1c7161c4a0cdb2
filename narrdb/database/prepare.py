"""Bringing the database to the state that every command expects."""

import logging

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from analysis.errors import UserError
from narrdb.database.claims import claim
from narrdb.database.embedded import EmbeddedServer
from narrdb.database.location import database_url
from narrdb.database.schema import History, schema_lock
from narrdb.database.upgrading import refuse_newer
from narrdb.pipeline.freshness import queue_outdated
from narrdb.pipeline.models import warn_of_ignored_backend
from narrdb.sql import roles
from narrdb.tables import views

# The first with iterative index scans, which a filtered search needs.
_OLDEST_PGVECTOR = (0, 8)

logger = logging.getLogger(__name__)


def embedded_server() -> EmbeddedServer | None:
    """This home's server, unless DATABASE_URL names another."""
    return None if database_url() else EmbeddedServer(settings.NARRDB_HOME)


def start_server() -> bool:
    """Have the embedded server running, if it is the one in use; true if this call started it."""
    server = embedded_server()
    if server is None:
        return False
    claim(server.home)
    started = server.start()
    connection.settings_dict["PASSWORD"] = server.django_settings()["PASSWORD"]
    return started


def prepare(*, with_roles: bool = True) -> None:
    """Start, check and migrate the database; quick and silent when there is nothing to do."""
    start_server()
    history = History()
    refuse_newer(history)
    if history.is_behind:
        with schema_lock():
            # Another command may have done it while this one waited.
            if History().is_behind:
                enable_pgvector()
                logger.info("%s the database.", "Upgrading" if history.applied else "Setting up")
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    views.install()
    warn_of_ignored_backend()
    queue_outdated()
    if with_roles:
        roles.install()


def enable_pgvector() -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT coalesce(installed_version, default_version), getdatabaseencoding()"
            " FROM pg_available_extensions WHERE name = 'vector'"
        )
        found = cursor.fetchone()
        if found is None:
            raise UserError(
                "The PostgreSQL server in DATABASE_URL does not have the pgvector extension: "
                "install pgvector there, or unset DATABASE_URL to use the embedded server."
            )
        version, encoding = found
        if tuple(int(part) for part in version.split(".")[:2]) < _OLDEST_PGVECTOR:
            raise UserError(f"The database has pgvector {version}: update it to 0.8 or newer.")
        if encoding != "UTF8":
            raise UserError(f"The database is encoded in {encoding}: create one in UTF8 instead.")
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            raise UserError(
                "The role in DATABASE_URL may not enable pgvector: ask the server's administrator "
                "to run CREATE EXTENSION vector in this database."
            ) from error
