"""The database's migrations, the lock that is held to change them, and pgvector."""

import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from django.apps import apps
from django.db import DatabaseError, Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from analysis.errors import UserError

# An app's label and a migration's name.
MigrationKey = tuple[str, str]
# Advisory locks are named by numbers: this one spells "narrdb".
_LOCK = int.from_bytes(b"narrdb")
# The first with iterative index scans, which a filtered search needs.
_OLDEST_PGVECTOR = (0, 8)


class MigrationHistory:
    """The migrations that the database has had, at the moment when this is made."""

    def __init__(self) -> None:
        self.loader = MigrationLoader(connection)
        # Another program may keep its own migrations in the same database.
        own = self.loader.migrated_apps
        self.applied = sorted(key for key in self.loader.applied_migrations if key[0] in own)

    @property
    def is_behind(self) -> bool:
        return bool(self.loader.graph.nodes.keys() - set(self.applied))

    @property
    def is_ahead(self) -> bool:
        """Only narrdb's own count: two machines may differ in the version of a library."""
        return any(app == "annotations" for app, _ in self.unknown(self.applied))

    def unknown(self, keys: Iterable[MigrationKey]) -> list[MigrationKey]:
        known = self.loader.disk_migrations
        squashed = {tuple(key) for migration in known.values() for key in migration.replaces}
        return [key for key in keys if key not in known and key not in squashed]


def is_migrated() -> bool:
    """Whether the database has had exactly the migrations that are installed, by their names.

    This spares importing each of them. If the answer is no, `MigrationHistory` says what differs.
    """
    installed: set[MigrationKey] = set()
    for app in apps.get_app_configs():
        if package := find_spec(f"{app.name}.migrations"):
            modules = pkgutil.iter_modules(package.submodule_search_locations or ())
            installed.update((app.label, module.name) for module in modules)
    applied = MigrationRecorder(connection).applied_migrations()
    return installed == {key for key in applied if key[0] in apps.app_configs}


@contextmanager
def schema_lock(*, shared: bool = False) -> Iterator[None]:
    """Hold the lock on the schema: alone to change it, or shared to read all of it."""
    mode = "_shared" if shared else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_lock{mode}(%s)", [_LOCK])
    try:
        yield
    finally:
        # A connection that has broken took the lock with it.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_unlock{mode}(%s)", [_LOCK])


def enable_pgvector() -> None:
    """Create the extension, or say why this server or database will not do."""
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
