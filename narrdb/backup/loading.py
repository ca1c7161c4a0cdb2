"""Fill an empty database from a backup, inside the restore's transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DataError, IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from narrdb.backup import tables
from narrdb.backup.archive import Archive, DamagedError
from narrdb.database.schema import History, Key

# An HNSW graph that outgrows this is built on disk, slowly. Compose's shared memory must hold it.
_INDEX_MEMORY = "768MB"
# For each foreign key and each index that no constraint owns: how to drop it, and to make it again.
_CHECKS_AND_INDEXES = """
WITH ours AS (SELECT quote_ident(unnest(%s::text[]))::regclass AS name)
SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
FROM pg_index JOIN ours ON name = indrelid
WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
UNION ALL
SELECT concat('ALTER TABLE ', name, ' DROP CONSTRAINT ', quote_ident(conname)),
    concat('ALTER TABLE ', name, ' ADD CONSTRAINT ', quote_ident(conname), ' ',
        pg_get_constraintdef(oid))
FROM pg_constraint JOIN ours ON name = conrelid WHERE contype = 'f'"""


class _Migrate(migrate.Command):
    def migration_progress_callback(self, *event: Any, **details: Any) -> None:
        """Stands in for each migration's commit: a table with checks pending cannot be altered."""
        connection.check_constraints()


def load(archive: Archive) -> None:
    """Build the tables as they were, fill them, and migrate them to this release."""
    _build(archive.manifest.migrations)
    names = tables.lasting(tables.own_tables(History()))
    _check_fit(archive, names)
    tables.use_standard_settings()
    try:
        with _without_indexes(names):
            # A migration may have added rows, which the backup has too.
            tables.run(sql.SQL("TRUNCATE {}").format(tables.listed(names)))
            for name in names:
                _copy_in(archive, name)
    except (DataError, IntegrityError) as error:
        raise DamagedError(archive.path, str(error).partition("\n")[0]) from None
    tables.run(sql.SQL("ANALYZE {}").format(tables.listed(names)))
    ContentType.objects.clear_cache()
    call_command(_Migrate(), interactive=False, verbosity=0, skip_checks=True)


def _build(migrations: list[Key]) -> None:
    """Not by the command, which would add the permissions and roles under other ids."""
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(None, plan)


def _check_fit(archive: Archive, names: list[str]) -> None:
    expected = {name: sorted(tables.columns(name)) for name in names}
    found = {name: sorted(one.columns) for name, one in archive.manifest.tables.items()}
    if not expected:
        raise DamagedError(archive.path, "it names no tables")
    for name in sorted(expected.keys() | found.keys()):
        if expected.get(name) != found.get(name):
            raise DamagedError(archive.path, f"its table {name} is not as its migrations make it")


@contextmanager
def _without_indexes(names: list[str]) -> Iterator[None]:
    """Building them at the end is many times faster than keeping them up row by row."""
    statements = tables.run(_CHECKS_AND_INDEXES, names)
    tables.run(";".join(drop for drop, _ in statements))
    yield
    tables.run(f"SET LOCAL maintenance_work_mem = '{_INDEX_MEMORY}'")
    tables.run(";".join(create for _, create in statements))


def _copy_in(archive: Archive, table: str) -> None:
    stored = archive.manifest.tables[table]
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(
        sql.Identifier(table), tables.listed(stored.columns)
    )
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(statement) as copy,
    ):
        for block in archive.blocks(table):
            copy.write(block)
    for column, sequence in tables.columns(table).items():
        if sequence and column in stored.counters:
            tables.run("SELECT setval(%s, %s::text::bigint)", sequence, stored.counters[column])
