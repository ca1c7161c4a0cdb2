"""Which migrations the database has had, and the lock that keeps it so."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader

# An app's label and a migration's name.
Key = tuple[str, str]

# Advisory locks are named by numbers: this one spells "narrdb".
_LOCK = int.from_bytes(b"narrdb")


class History:
    """As it stands when this is made."""

    def __init__(self) -> None:
        self.loader = MigrationLoader(connection)
        # Another program may keep its own migrations in the same database.
        apps = self.loader.migrated_apps
        self.applied = sorted(key for key in self.loader.applied_migrations if key[0] in apps)

    @property
    def is_behind(self) -> bool:
        return bool(self.loader.graph.nodes.keys() - set(self.applied))

    @property
    def is_ahead(self) -> bool:
        """Only narrdb's own count: two machines may differ in the version of a library."""
        return any(app == "annotations" for app, _ in self.unknown(self.applied))

    def unknown(self, keys: Iterable[Key]) -> list[Key]:
        known = self.loader.disk_migrations
        squashed = {tuple(key) for migration in known.values() for key in migration.replaces}
        return [key for key in keys if key not in known and key not in squashed]


@contextmanager
def schema_lock(*, shared: bool = False) -> Iterator[None]:
    """Held alone to change the schema, and shared to read all of it."""
    mode = "_shared" if shared else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_lock{mode}(%s)", [_LOCK])
    try:
        yield
    finally:
        # A connection that has broken took the lock with it.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_unlock{mode}(%s)", [_LOCK])
