"""Write a backup."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from io import BufferedWriter
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from psycopg import sql

from analysis.errors import UserError
from narrdb.backup import tables
from narrdb.backup.archive import MANIFEST, Manifest, StoredTable, member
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
    """One moment of the database, while others go on reading and writing."""
    with schema_lock(shared=True), transaction.atomic():
        tables.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        history = MigrationHistory()
        return write_backup(path, history, tables.own_tables(history), force=force)


def safety_path(occasion: str) -> Path:
    """For a backup that narrdb makes unasked."""
    folder = settings.NARRDB_HOME / "backups"
    with _writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{timezone.now():%Y%m%dT%H%M%S.%fZ}-{occasion}.zip"


def write_backup(
    path: Path, history: MigrationHistory, own: list[str], *, force: bool = False
) -> Manifest:
    """The caller's transaction keeps the tables still, by a snapshot or by locks."""
    tables.use_standard_settings()
    created = timezone.now().isoformat(timespec="seconds")
    with (
        _writing(path),
        _whole_or_absent(path, force) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive,
    ):
        stored = {name: _copy_out(name, archive) for name in tables.without_transient(own)}
        manifest = Manifest(version("narrdb"), created, history.applied, stored)
        archive.writestr(MANIFEST, manifest.as_json())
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


@contextmanager
def _whole_or_absent(path: Path, force: bool) -> Iterator[IO[bytes]]:
    _check_free(path, force)
    target = path.resolve()
    # It is made for its owner's eyes only: a backup holds password hashes and blind labels.
    descriptor, name = tempfile.mkstemp(prefix=".narrdb-", suffix=".part", dir=target.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        _check_free(path, force)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _check_free(path: Path, force: bool) -> None:
    if path == Path("-") or (path.exists() and not path.is_file()):
        raise UserError(f"{path} is not a file: name one, such as narrdb.zip.")
    if path.exists() and not force:
        raise UserError(f"{path} exists: choose another name, or add --force to replace it.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
