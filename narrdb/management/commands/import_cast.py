from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.actions.import_cast import import_cast
from annotations.finding import find_book
from annotations.sheets.reader import load
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Import the list of a book's characters from a CSV file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the book")
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="CSV with name, aliases (joined by |), gender"
        )
        parser.add_argument(
            "--user", metavar="NAME", default="imported-cast", help="whose list; created if new"
        )

    def handle(self, *, slug: str, file: Path, user: str, **options: Any) -> None:
        result = import_cast(find_book(slug), load(file), user=user)
        self.stderr.write(
            f"Characters added or changed: {result.changed}. Unchanged: {result.unchanged}. "
            f"No longer in the list: {result.dropped}.\n"
            f"Stored characters merged into a row: {'; '.join(result.merged) or 'none'}.\n"
            f"Rows that match no stored character: {'; '.join(result.new) or 'none'}.\n"
            f"A worker or `narrdb rerun {slug}` will update the guesses.",
            style_func=str,
        )
