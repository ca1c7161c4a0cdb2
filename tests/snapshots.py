"""The rows that an analysis leaves, kept so that later tests need not wait for it again."""

from django.apps import apps
from django.db import connection, transaction
from django_q.models import OrmQ

MODELS = [*apps.get_app_config("annotations").get_models(include_auto_created=True), OrmQ]
TABLES = [model._meta.db_table for model in MODELS if model._meta.managed and not model._meta.proxy]


def is_empty():
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(f"SELECT FROM {table}" for table in TABLES) + " LIMIT 1")
        return not cursor.rowcount


def take():
    rows = {}
    with connection.cursor() as cursor:
        for table in TABLES:
            with cursor.copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = b"".join(copy)
    return {table: data for table, data in rows.items() if data}


@transaction.atomic
def restore(rows):
    with connection.cursor() as cursor:
        for table, data in rows.items():
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                copy.write(data)
