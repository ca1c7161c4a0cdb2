from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.actions.import_labels import import_labels
from annotations.finding import find_book
from annotations.sheets.reader import load
from narrdb.management.base import NarrdbCommand
from narrdb.tables.output import printable


class Command(NarrdbCommand):
    help = "Import one person's speaker and gender labels from a CSV file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the book")
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="CSV with kind, start_char, end_char, value"
        )
        parser.add_argument(
            "--user", metavar="NAME", required=True, help="whose labels they are; created if new"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        book = find_book(options["slug"])
        try:
            result = import_labels(book, load(options["file"]), user=options["user"])
        except PermissionDenied:
            raise UserError(
                f"{options['user']} may not add labels; give them that permission in the admin."
            ) from None
        notes = [f"Labels added: {result.added}. Rows that were already said: {result.repeated}."]
        if result.overruled:
            lines = ", ".join(map(str, sorted(result.overruled)))
            notes.append(f"Lines overruled by a later line on the same turn or character: {lines}.")
        if result.new_characters:
            notes.append(f"New characters: {'; '.join(result.new_characters)}.")
        if result.added:
            notes.append(f"A worker or `narrdb rerun {book.slug}` will update the other guesses.")
        self.stderr.write(printable("\n".join(notes)), style_func=str)
