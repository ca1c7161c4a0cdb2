"""What the stored books took to analyse and take to keep, and so what a larger corpus would."""

from django.apps import apps
from django.db import connection
from django.db.models import Sum

from analysis.errors import UserError
from annotations.models import Book, StageRun

_PAPER_BOOKS = 2965  # paper 000 gives no lengths, so they count as long as the stored ones
# Gerlach and Font-Clos (2020) found 3 billion words in its first 50,000 books.
_GUTENBERG_BOOKS, _GUTENBERG_WORDS_A_BOOK = 75_000, 60_000
_HOUR, _GIGABYTE = 3600, 10**9


def measure() -> dict[str, float]:
    """Times are one worker's, from each stage's last run. Sizes include the indexes."""
    analysed = Book.objects.filter(status=Book.Status.READY, runs__stage="encode")
    if not (words := analysed.aggregate(words=Sum("words"))["words"]):
        raise UserError("This benchmark reports on the analysed books: ingest some first.")
    if Book.objects.filter(status__in=(Book.Status.QUEUED, Book.Status.RUNNING)).exists():
        raise UserError("Some books are still being analysed: `narrdb rerun` waits for them.")
    runs = StageRun.objects.filter(book__in=analysed)
    by_stage = dict(runs.values_list("stage").annotate(Sum("seconds")).order_by("position"))
    books, seconds, size = analysed.count(), sum(by_stage.values()), _bytes_stored()
    figures = {
        "books": books,
        "failed": Book.objects.filter(status=Book.Status.FAILED).count(),
        "words": words,
        "total_s": seconds,
        "words_per_second": words / seconds,
        "bytes_per_book": size // books,
        "bytes_per_word": size / words,
        **{f"{stage}_share": own / seconds for stage, own in by_stage.items()},
    }
    larger = {
        "paper": _PAPER_BOOKS * words / books,
        "gutenberg": _GUTENBERG_BOOKS * _GUTENBERG_WORDS_A_BOOK,
    }
    for name, their_words in larger.items():
        figures[f"{name}_hours"] = their_words / words * seconds / _HOUR
        figures[f"{name}_gb"] = their_words / words * size / _GIGABYTE
    return figures


def _bytes_stored() -> int:
    tables = [model._meta.db_table for model in apps.get_app_config("annotations").get_models()]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::text[]) AS name", [tables]
        )
        return int(cursor.fetchone()[0])
