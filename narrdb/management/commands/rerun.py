from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.actions.books import retry
from annotations.lookups import find_book
from annotations.models import Book
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import wait_for


class Command(NarrdbCommand):
    help = "Bring stale or failed stages up to date, and wait for them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every book")

    def handle(self, *, slugs: list[str], **options: Any) -> None:
        books = [find_book(slug) for slug in slugs] or list(Book.objects.order_by("pk"))
        for book in books:
            # It may be deleted meanwhile.
            with suppress(UserError):
                retry(book, in_bulk=not slugs)
        stale = [book for book in books if book.status != Book.Status.READY]
        if not stale:
            self.stderr.write("Everything is up to date.")
        if failures := wait_for(stale):
            raise UserError("\n".join(failures))
