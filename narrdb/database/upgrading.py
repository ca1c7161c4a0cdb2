"""What goes with every migration, whichever command runs it."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.recorder import MigrationRecorder

from analysis.errors import UserError
from annotations import text_search
from annotations.catalogue.membership import refill_all
from narrdb.backup.saving import back_up, safety_path
from narrdb.database.schema import History

# Each migration, and whether it is to be undone.
Plan = Sequence[tuple[Migration, bool]]

logger = logging.getLogger(__name__)


def refuse_newer(history: History) -> None:
    if history.is_ahead:
        raise UserError(
            "This database was last used by a newer release of narrdb: install that again, or "
            "go back to an earlier backup with `narrdb restore --force FILE`."
        )


def before_migrating(plan: Plan, **signal: Any) -> None:
    history = History()
    refuse_newer(history)
    # A restore migrates inside its own transaction, and has made its own copy.
    if plan and history.applied and not connection.in_atomic_block:
        _back_up()


def after_migrating(plan: Plan = (), **signal: Any) -> None:
    """A new language comes with a migration, for its indexes. Metadata may have changed too."""
    if any(one.app_label == "annotations" and not backwards for one, backwards in plan):
        text_search.install()
        if not History().is_behind:
            refill_all()


def _back_up() -> None:
    # A migration that keeps failing is tried by every command, and must not fill the disk. The
    # times make this differ for a database that has been restored since.
    times = list(MigrationRecorder(connection).migration_qs.order_by("pk").values_list("applied"))
    state = hashlib.sha256(repr(times).encode()).hexdigest()[:8]
    try:
        path = safety_path(f"before-migration-{state}")
        back_up(path)
    except UserError as error:
        raise UserError(f"The database needs a backup before it is migrated. {error}") from None
    for earlier in set(path.parent.glob(f"*-before-migration-{state}.zip")) - {path}:
        earlier.unlink()
    logger.info("Backed up the database to %s before migrating it.", path)
