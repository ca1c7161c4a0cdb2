"""Replace the database by a backup, wholly or not at all."""

from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from analysis.errors import UserError
from narrdb.backup import clearing, contents, saving, tables
from narrdb.backup.archive import Archive, Manifest, open_archive
from narrdb.backup.loading import load
from narrdb.database.prepare import enable_pgvector
from narrdb.database.schema import History, schema_lock
from narrdb.pipeline.freshness import queue_outdated
from narrdb.sql import roles
from narrdb.tables import views


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    # Of what was there before, if anything was.
    safety_copy: Path | None


def restore(path: Path, *, force: bool = False) -> Restored:
    with open_archive(path) as archive:
        _check_release(archive)
        archive.verify()
        clearing.require_alone()
        with schema_lock(), transaction.atomic():
            return Restored(archive.manifest, _replace(archive, force))


def _check_release(archive: Archive) -> None:
    for app, name in History().unknown(archive.manifest.migrations):
        if app not in tables.TRANSIENT_APPS:
            raise UserError(
                f"{archive.path} is from a newer release, with the migration {app}.{name}: "
                "upgrade narrdb and its libraries to restore it."
            )


def _replace(archive: Archive, force: bool) -> Path | None:
    enable_pgvector()
    history, copy = History(), None
    try:
        if own := tables.own_tables(history):
            clearing.lock(own)
            if not force:
                _check_untouched(history)
            copy = saving.safety_path("before-restore")
            saving.write(copy, history, own)
            clearing.drop(history, own)
        load(archive)
        views.install()
        queue_outdated()
        roles.install()
    except BaseException:
        # The transaction will not be committed, so the database stays as the copy has it.
        if copy:
            copy.unlink(missing_ok=True)
        raise
    return copy


def _check_untouched(history: History) -> None:
    if history.is_behind or history.is_ahead:
        held = "the tables of another release"
    elif contents.is_untouched():
        return
    else:
        held = f"work of its own, with {contents.summary_of_database()}"
    raise UserError(
        f"The database holds {held}: add --force to replace it all, keeping a copy, "
        "or restore in another NARRDB_HOME or DATABASE_URL."
    )
