"""Further databases on the tests' server, which this process can use in place of its own."""

import secrets
from contextlib import contextmanager

import psycopg
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from narrdb.backup.tables import run

# The tables' own parts, which a restore takes down and must put back.
SCHEMA = """
SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
UNION ALL SELECT viewname FROM pg_views WHERE schemaname = 'corpus' ORDER BY 1"""
LEFT_OUT = ("django_q_", "django_migrations", "annotations_loginattempt", "annotations_submission")
_SPENT_BY_MIGRATING = "auth_group_permissions"

_TEMPLATE = "migrated"

_superuser = {}


def connect(database):
    """Apart from Django's connection, as the server's superuser."""
    return psycopg.connect(
        **_superuser | {"dbname": database}, autocommit=True, application_name="a test"
    )


def save_template():
    """Keep a copy of the tests' database while it is new, since migrating takes seconds."""
    run(f"CREATE DATABASE {_TEMPLATE} TEMPLATE {connection.settings_dict['NAME']}")


@contextmanager
def new_database(*, as_superuser=True, migrated=False):
    """Empty but for pgvector, or `migrated`, which needs the fixture `django_db_setup`.

    If its owner is no superuser, it may still create roles, as on a hosted server.
    """
    own = dict(connection.settings_dict)
    if not _superuser:
        _superuser.update(host=own["HOST"], user=own["USER"], password=own["PASSWORD"])
    name = f"other_{secrets.token_hex(4)}"
    login = {"USER": _superuser["user"], "PASSWORD": _superuser["password"]}
    with connect("postgres") as server:
        if not as_superuser:
            login = {"USER": name, "PASSWORD": "hush"}
            server.execute(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD 'hush'")
        template = _TEMPLATE if migrated else "template1"
        server.execute(f"CREATE DATABASE {name} OWNER {login['USER']} TEMPLATE {template}")
    with connect(name) as database:
        database.execute("CREATE EXTENSION IF NOT EXISTS vector")
    try:
        _switch({"NAME": name, **login})
        yield name
    finally:
        _switch(own)


def everything():
    """Read without the backup's own idea of what there is."""
    names = [one for one in connection.introspection.table_names() if not one.startswith(LEFT_OUT)]
    found = {name: run(f"SELECT row::text FROM {name} AS row ORDER BY 1") for name in names}
    counters = run("SELECT sequencename, last_value FROM pg_sequences ORDER BY 1")
    kept = [one for one in counters if not one[0].startswith((*LEFT_OUT, _SPENT_BY_MIGRATING))]
    return found | {"counters": kept, "schema": run(SCHEMA)}


def _switch(settings):
    connection.close()
    connection.settings_dict.update(settings)
    ContentType.objects.clear_cache()
