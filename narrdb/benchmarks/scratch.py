"""A database for a benchmark to fill, on the same server as the user's own."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import ProgrammingError, connection

from analysis.errors import UserError
from narrdb.tables import views


@contextmanager
def scratch_database() -> Iterator[None]:
    """Until it is dropped, this process sees only the new database, which has empty tables."""
    own, name = connection.settings_dict["NAME"], f"narrdb_benchmark_{secrets.token_hex(4)}"
    try:
        execute(f"CREATE DATABASE {name}")
    except ProgrammingError as error:
        raise UserError("This benchmark needs a role that may create a database.") from error
    try:
        switch_to(name)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        views.install()
        yield
    finally:
        switch_to(own)
        execute(f"DROP DATABASE {name} WITH (FORCE)")


def switch_to(name: str) -> None:
    connection.close()
    connection.settings_dict["NAME"] = name
    ContentType.objects.clear_cache()


def execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
