"""Bring the database to the state that every command expects, and back it up before migrating."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Any

from django.core.management import call_command
from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.recorder import MigrationRecorder

from analysis.errors import UserError
from annotations import text_search
from annotations.metadata.collections import refill_all
from narrdb.backup.dump import back_up, safety_path
from narrdb.collector import lasting_imports
from narrdb.database.connection import start_server
from narrdb.database.schema import MigrationHistory, enable_pgvector, is_migrated, schema_lock
from narrdb.pipeline.models import warn_of_ignored_backend
from narrdb.sql import roles
from narrdb.tables import registry

# Each migration, and whether it is to be undone.
MigrationPlan = Sequence[tuple[Migration, bool]]

logger = logging.getLogger(__name__)


def prepare_database(*, with_roles: bool = True, with_stages: bool = True) -> None:
    """Start, check and migrate the database; quick and silent when there is nothing to do."""
    start_server()
    if not is_migrated():
        _migrate()
    registry.install_views()
    warn_of_ignored_backend()
    if with_stages:
        queue_outdated_books()
    if with_roles:
        roles.install()


def queue_outdated_books() -> None:
    """Import the stages, which is a third of a command's start, and queue the outdated books."""
    with lasting_imports():
        from narrdb.pipeline.freshness import queue_outdated

    queue_outdated()


def _migrate() -> None:
    history = MigrationHistory()
    refuse_newer(history)
    if history.is_behind:
        with schema_lock():
            # Another command may have done it while this one waited.
            if MigrationHistory().is_behind:
                enable_pgvector()
                logger.info("%s the database.", "Upgrading" if history.applied else "Setting up")
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def refuse_newer(history: MigrationHistory) -> None:
    if history.is_ahead:
        raise UserError(
            "This database was last used by a newer release of narrdb: install that again, or "
            "go back to an earlier backup with `narrdb restore --force FILE`."
        )


def before_migrating(plan: MigrationPlan, **signal: Any) -> None:
    history = MigrationHistory()
    refuse_newer(history)
    # A restore migrates inside its own transaction, and has made its own copy.
    if plan and history.applied and not connection.in_atomic_block:
        _back_up()


def after_migrating(plan: MigrationPlan = (), **signal: Any) -> None:
    """Build the text indexes, since a new language comes with a migration; refill collections."""
    if any(one.app_label == "annotations" and not backwards for one, backwards in plan):
        text_search.install()
        if not MigrationHistory().is_behind:
            refill_all()


def _back_up() -> None:
    # A migration that keeps failing is tried by every command, and must not fill the disk. The
    # times make this differ for a database that has been restored since.
    times = list(MigrationRecorder.Migration.objects.order_by("pk").values_list("applied"))
    state = hashlib.sha256(repr(times).encode()).hexdigest()[:8]
    try:
        path = safety_path(f"before-migration-{state}")
        back_up(path)
    except UserError as error:
        raise UserError(f"The database needs a backup before it is migrated. {error}") from None
    for earlier in set(path.parent.glob(f"*-before-migration-{state}.zip")) - {path}:
        earlier.unlink()
    logger.info("Backed up the database to %s before migrating it.", path)
