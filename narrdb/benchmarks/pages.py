"""Every page, form and list in a library of thousands of books, against the same in a small one.

The books are copies of every row of one, made in SQL.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analysis.errors import UserError
from analysis.readers.files import read_path
from annotations.actions.books import add_book
from annotations.models import ArrayStore, Book, Chunk, SampledSentence, Study, TurnVector
from annotations.models.fields import DIMENSIONS
from narrdb.benchmarks.addresses import RouteURLs, add_team_work
from narrdb.benchmarks.large_corpus import indexed_afterwards
from narrdb.benchmarks.scratch import execute, run_stages, scratch_database
from narrdb.benchmarks.workbench import Reviewer
from narrdb.pipeline.freshness import finish_job
from narrdb.studies import running

BOOKS = 3000
# Enough to fill the first page of every list, which fewer would make quicker to draw.
FEW = 50
_REPEATS = 3  # of which the quickest counts
_FEWEST_TURNS = 20
# In this transaction, by scans of narrdb's own tables and their indexes.
_ROWS_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"""

logger = logging.getLogger(__name__)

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


@dataclass(frozen=True)
class Cost:
    """What one request took."""

    seconds: float
    queries: int
    rows: int
    size: int  # of the answer, in bytes


def measure(path: Path, books: int = BOOKS) -> dict[str, float]:
    """How much slower the requests are in a library of so many copies of the book."""
    if books <= FEW:
        raise UserError(f"Ask for more than {FEW} books.")
    with scratch_database():
        book, user = prepare(path)
        few, many = (costs(book, grow(book, total), user) for total in (FEW, books))
    logger.info(report(few, many))
    ratios = [many[name].seconds / few[name].seconds for name in few]
    return {
        "books": books,
        "baseline_books": FEW,
        "addresses": len(few),
        "median_ratio": median(ratios),
        "worst_ratio": max(ratios),
        "over_twice_as_slow": sum(ratio > 2 for ratio in ratios),
        "most_added_ms": max(many[name].seconds - few[name].seconds for name in few) * 1000,
        "with_more_queries": sum(many[name].queries > few[name].queries for name in few),
    }


def prepare(path: Path) -> tuple[Book, User]:
    """The book, analysed and annotated by a team, and the curator who opens the pages."""
    logger.info("Analysing the book.")
    run_stages(book := add_book(read_path(path)).book)
    if book.turns.count() < _FEWEST_TURNS or not book.edges.filter(graph="conversation").exists():
        raise UserError(f"{book} has too little dialogue to fill the pages; choose another.")
    add_team_work(book, user := User.objects.create_superuser("curator"))
    run_stages(book)
    # Only a search reads these, and `benchmark search` times that.
    with connection.schema_editor() as editor:
        for index in TurnVector._meta.indexes:
            if index.fields == ["embedding"]:
                editor.remove_index(TurnVector, index)
    return book, user


def grow(book: Book, total: int) -> Study:
    """Copy the book until there are `total`, and return a study of them all."""
    logger.info("Copying it to make %d books.", total)
    with indexed_afterwards(), _keys_checked_afterwards():
        copy_book(book, total)
    execute("VACUUM ANALYZE")
    return study_of_all()


def study_of_all() -> Study:
    """A finished, cheap study of every stored book."""
    cheap = {"axes": "gender", "smoothing": 0.2, "bootstraps": 100, "shuffles": 100}
    finish_job(study := running.start("arcs", cheap))
    return study


def costs(book: Book, study: Study, user: User) -> dict[str, Cost]:
    """The cost of each URL that can be opened, and of saving a label."""
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    found = {}
    for name, address in RouteURLs(book, study).all().items():
        # The first request also compiles templates and loads models.
        first = client.get(address)
        first.getvalue()
        if first.status_code in (200, 204):
            found[name] = _cost(partial(_size, client, address))
        # The others only lead elsewhere, or are for a POST, or for a change that nobody may make.
        elif first.status_code not in (302, 403, 405):
            raise UserError(f"{address} answered {first.status_code}.")
    reviewer = Reviewer(book, user, "useful")
    return found | {"review:save and next": _cost(reviewer.answer)}


def report(few: Mapping[str, Cost], many: Mapping[str, Cost]) -> str:
    """A table of the costs in the small and the large library, with the worst ratios last."""
    lines = [f"{'':56}{'ratio':>6}{'ms':>14}{'queries':>12}{'rows read':>18}{'kB':>12}"]
    for name in sorted(few, key=lambda name: many[name].seconds / few[name].seconds):
        a, b = few[name], many[name]
        lines.append(
            f"{name:56}{b.seconds / a.seconds:6.1f}{a.seconds * 1000:7.0f}{b.seconds * 1000:7.0f}"
            f"{a.queries:6}{b.queries:6}{a.rows:9}{b.rows:9}{a.size // 1000:6}{b.size // 1000:6}"
        )
    return "\n".join(lines)


def copy_book(book: Book, total: int) -> None:
    """Add copies until there are `total` books. Only the original's own pages can be opened.

    A copy has no stored arrays or sampled sentences, and the ids inside its JSON are still the
    original's.
    """
    first, owned = Book.objects.count(), _rows_of(book)
    # A key of several columns begins with the book's id.
    keys = {model: model._meta.pk_fields[0].attname for model in owned}
    ids = {model: set(rows.values_list(keys[model], flat=True)) for model, rows in owned.items()}
    if any(max(own) - min(own) >= _STRIDE for own in ids.values() if own):
        raise UserError(f"{book} is too long to copy thousands of times; choose a short story.")
    copies = f"""WITH copies AS MATERIALIZED (
        SELECT n, {_NOISE}::halfvec AS noise FROM generate_series({first}, {total - 1}) AS n
    )"""
    for model in owned:
        fields = [field for field in model._meta.concrete_fields if not field.generated]
        listed = ", ".join(map(str, ids[model])) or "NULL"
        execute(
            f"""{copies} INSERT INTO {model._meta.db_table} ({_listed(fields)})
            SELECT {", ".join(_value(field, owned) for field in fields)}
            FROM copies CROSS JOIN {model._meta.db_table}
            WHERE {keys[model]} IN ({listed}) ORDER BY n"""
        )


@contextmanager
def _keys_checked_afterwards() -> Iterator[None]:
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


def _size(client: Client, address: str) -> int:
    return len(client.get(address).getvalue())


def _cost(action: Callable[[], int | None]) -> Cost:
    return min((_once(action) for _ in range(_REPEATS)), key=lambda cost: cost.seconds)


def _once(action: Callable[[], int | None]) -> Cost:
    with transaction.atomic():
        rows = _rows_read()
        with CaptureQueriesContext(connection) as queries:
            began = time.perf_counter()
            size = action() or 0
            seconds = time.perf_counter() - began
        cost = Cost(seconds, len(queries), _rows_read() - rows, size)
        transaction.set_rollback(True)
    return cost


def _rows_read() -> int:
    with connection.cursor() as cursor:
        cursor.execute(_ROWS_READ)
        return int(cursor.fetchone()[0])


def _rows_of(book: Book) -> dict[type[models.Model], models.QuerySet[Any]]:
    """Of every table that leads to a book, at once or through one other."""
    owned: dict[type[models.Model], models.QuerySet[Any]] = {Book: Book.objects.filter(pk=book.pk)}
    every = list(apps.get_app_config("annotations").get_models(include_auto_created=True))
    for model in every + every:
        if model._meta.proxy or model in (*owned, ArrayStore, SampledSentence):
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
