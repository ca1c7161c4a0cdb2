"""Every page, form and list in a library of thousands of books, against the same in a small one."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analysis.errors import UserError
from analysis.readers.files import read_path
from annotations.actions.books import add_book
from annotations.models import Book, Study, TurnVector
from narrdb.benchmarks.addresses import Addresses, furnish
from narrdb.benchmarks.copied_books import copy_book, keys_checked_afterwards
from narrdb.benchmarks.large_corpus import indexed_afterwards
from narrdb.benchmarks.scratch import execute, scratch_database
from narrdb.benchmarks.whole_analysis import analyse
from narrdb.benchmarks.workbench import Reviewer
from narrdb.pipeline.waiting import finish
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


@dataclass(frozen=True)
class Cost:
    seconds: float
    queries: int
    rows: int
    size: int  # of the answer, in bytes


def measure(path: Path, books: int = BOOKS) -> dict[str, float]:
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
    logger.info("Analysing the book.")
    analyse(book := add_book(read_path(path)).book)
    if book.turns.count() < _FEWEST_TURNS or not book.edges.filter(graph="conversation").exists():
        raise UserError(f"{book} has too little dialogue to fill the pages; choose another.")
    furnish(book, user := User.objects.create_superuser("curator"))
    analyse(book)
    # Only a search reads these, and `benchmark search` times that.
    with connection.schema_editor() as editor:
        for index in TurnVector._meta.indexes:
            if index.fields == ["embedding"]:
                editor.remove_index(TurnVector, index)
    return book, user


def grow(book: Book, total: int) -> Study:
    """Gives a study of all the books."""
    logger.info("Copying it to make %d books.", total)
    with indexed_afterwards(), keys_checked_afterwards():
        copy_book(book, total)
    execute("VACUUM ANALYZE")
    return study_of_all()


def study_of_all() -> Study:
    cheap = {"axes": "gender", "smoothing": 0.2, "bootstraps": 100, "shuffles": 100}
    finish(study := running.start("arcs", cheap))
    return study


def costs(book: Book, study: Study, user: User) -> dict[str, Cost]:
    """Of each address that can be opened, and of saving a label."""
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    found = {}
    for name, address in Addresses(book, study).all().items():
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
    """Each pair is of the small library and the large. Those that slow down most come last."""
    lines = [f"{'':56}{'ratio':>6}{'ms':>14}{'queries':>12}{'rows read':>18}{'kB':>12}"]
    for name in sorted(few, key=lambda name: many[name].seconds / few[name].seconds):
        a, b = few[name], many[name]
        lines.append(
            f"{name:56}{b.seconds / a.seconds:6.1f}{a.seconds * 1000:7.0f}{b.seconds * 1000:7.0f}"
            f"{a.queries:6}{b.queries:6}{a.rows:9}{b.rows:9}{a.size // 1000:6}{b.size // 1000:6}"
        )
    return "\n".join(lines)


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
