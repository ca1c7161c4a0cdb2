"""As many books as a benchmark asks for: copies of every row of one, made in SQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import connection, models

from analysis.errors import UserError
from annotations.models import ArrayStore, Book, Chunk, TurnVector
from annotations.models.fields import DIMENSIONS
from narrdb.benchmarks.scratch import execute

# The ids of a copy are those of its original, plus this many times the copy's number.
_STRIDE = 100_000
# About as far as the nearest passages of real books lie from each other.
_NOISE = f"ARRAY(SELECT (random() - 0.5) / 8 FROM generate_series(1, {DIMENSIONS}) WHERE n > 0)"
_OWN_VALUES: dict[tuple[type, str], str] = {
    (Book, "slug"): "'copy-' || n",
    (Book, "title"): "'Copy ' || n",
    (Book, "digest"): "md5(n::text)",
    (Book, "year"): "1750 + n % 200",
    **dict.fromkeys(
        [(Chunk, "embedding"), (TurnVector, "embedding")], "l2_normalize(embedding + noise)"
    ),
}


def copy_book(book: Book, total: int) -> None:
    """Add copies until there are `total` books. Only the original's own pages can be opened.

    A copy has no stored arrays, and the ids inside its JSON are still the original's.
    """
    first, owned = Book.objects.count(), _rows_of(book)
    reach = models.Max("pk", default=0) - models.Min("pk", default=0)
    if any(rows.aggregate(reach=reach)["reach"] >= _STRIDE for rows in owned.values()):
        raise UserError(f"{book} is too long to copy thousands of times; choose a short story.")
    copies = f"""WITH copies AS MATERIALIZED (
        SELECT n, {_NOISE}::halfvec AS noise FROM generate_series({first}, {total - 1}) AS n
    )"""
    for model, rows in owned.items():
        fields = [field for field in model._meta.concrete_fields if not field.generated]
        ids = ", ".join(map(str, rows.values_list("pk", flat=True))) or "NULL"
        execute(
            f"""{copies} INSERT INTO {model._meta.db_table} ({_listed(fields)})
            SELECT {", ".join(_value(field, owned) for field in fields)}
            FROM copies CROSS JOIN {model._meta.db_table}
            WHERE {model._meta.pk.column} IN ({ids}) ORDER BY n"""
        )


@contextmanager
def keys_checked_afterwards() -> Iterator[None]:
    """One join checks a foreign key many times faster than a trigger for each row."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT conrelid::regclass, quote_ident(conname), pg_get_constraintdef(oid)
            FROM pg_constraint WHERE contype = 'f'"""
        )
        keys = cursor.fetchall()
    for table, name, _ in keys:
        execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _rows_of(book: Book) -> dict[type[models.Model], models.QuerySet[Any]]:
    """Of every table that leads to a book, at once or through one other."""
    owned: dict[type[models.Model], models.QuerySet[Any]] = {Book: Book.objects.filter(pk=book.pk)}
    every = list(apps.get_app_config("annotations").get_models(include_auto_created=True))
    for model in every + every:
        if model._meta.proxy or model in (*owned, ArrayStore):
            continue
        for field in model._meta.concrete_fields:
            if field.related_model in owned and not field.null:
                owners = {f"{field.name}__in": owned[field.related_model]}
                owned[model] = model._base_manager.filter(**owners).order_by()
                break
    return owned


def _value(field: "models.Field[Any, Any]", owned: dict[type[models.Model], Any]) -> str:
    if field.primary_key or field.related_model in owned:
        return f"{_listed([field])} + n * {_STRIDE}::bigint"
    return _OWN_VALUES.get((field.model, field.name), _listed([field]))


def _listed(fields: "list[models.Field[Any, Any]]") -> str:
    return ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
