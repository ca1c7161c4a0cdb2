"""Locks on work that has no row to lock, such as adding a book."""

from django.db import connection


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Wait for every other transaction that holds it. Shared holders do not wait for each other."""
    mode = "_shared" if shared else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{mode}(hashtext(%s), 0)", [f"narrdb {name}"])
