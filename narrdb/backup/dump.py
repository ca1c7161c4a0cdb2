"""Write a backup."""

from importlib.metadata import version
from io import BufferedWriter
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection
from django.utils import timezone
from psycopg import sql

from analysis.errors import UserError
from narrdb.backup import tables
from narrdb.backup.archive import MANIFEST, Manifest, StoredTable, member
from narrdb.console import atomic_file, explaining_write_errors
from narrdb.database.connection import read_snapshot
from narrdb.database.schema import MigrationHistory, schema_lock

# The default level takes several times as long, for a file that is hardly smaller.
_COMPRESSION = 1
_BUFFER_BYTES = 2**20
# Release 0.1.0 stored API tokens themselves, and its database is saved before the migration that
# hashes them. These do what that migration does.
_WITHOUT_TOKENS = {
    ("authtoken_token", "key"): """CASE WHEN starts_with(key, 'sha256 ') THEN key
        ELSE left('sha256 ' || encode(sha256(convert_to(key, 'UTF8')), 'hex'), 40) END""",
    ("django_admin_log", "object_repr"): """CASE WHEN object_repr ~ '^[0-9a-f]{40}$'
        THEN 'API token' ELSE object_repr END""",
}


def back_up(path: Path, *, force: bool = False) -> Manifest:
    """Save one moment of the database, while others go on reading and writing."""
    with schema_lock(shared=True), read_snapshot():
        history = MigrationHistory()
        return write_backup(path, history, tables.own_tables(history), force=force)


def safety_path(occasion: str) -> Path:
    """Return a new path in the home folder, for a backup that narrdb makes unasked."""
    folder = settings.NARRDB_HOME / "backups"
    with explaining_write_errors(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{timezone.now():%Y%m%dT%H%M%S.%fZ}-{occasion}.zip"


def write_backup(
    path: Path, history: MigrationHistory, own: list[str], *, force: bool = False
) -> Manifest:
    """Write these tables. The caller's transaction keeps them still, by a snapshot or by locks."""
    with explaining_write_errors(path):
        _check_free(path, force)
    tables.use_standard_settings()
    created = timezone.now().isoformat(timespec="seconds")
    with (
        explaining_write_errors(path),
        # A backup holds password hashes and blind labels.
        atomic_file(path, private=True) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive,
    ):
        stored = {name: _copy_out(name, archive) for name in tables.without_transient(own)}
        manifest = Manifest(version("narrdb"), created, history.applied, stored)
        archive.writestr(MANIFEST, manifest.as_json())
        # Another program may have taken the name meanwhile.
        _check_free(path, force)
    return manifest


def _copy_out(table: str, archive: ZipFile) -> StoredTable:
    columns = tables.columns(table)
    selected = sql.SQL(", ").join(
        sql.SQL(safe) if (safe := _WITHOUT_TOKENS.get((table, name))) else sql.Identifier(name)
        for name in columns
    )
    statement = sql.SQL("COPY (SELECT {} FROM {}) TO STDOUT").format(
        selected, sql.Identifier(table)
    )
    entry = cast(Any, archive.open(member(table), "w", force_zip64=True))
    with connection.wrap_database_errors, connection.cursor() as cursor:
        # Rows come one by one, and compressing each alone is slow.
        with BufferedWriter(entry, _BUFFER_BYTES) as buffer, cursor.copy(statement) as copy:
            buffer.writelines(copy)
        rows = cursor.rowcount
    counters = {
        column: last
        for column, sequence in columns.items()
        if sequence
        for (last,) in tables.run(f"SELECT last_value FROM {sequence} WHERE is_called")
    }
    return StoredTable(list(columns), rows, counters)


def _check_free(path: Path, force: bool) -> None:
    if path == Path("-") or (path.exists() and not path.is_file()):
        raise UserError(f"{path} is not a file: name one, such as narrdb.zip.")
    if path.exists() and not force:
        raise UserError(f"{path} exists: choose another name, or add --force to replace it.")
