from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from annotations.exchange.editions import UNPLACED_COLUMNS, carried_report, carry_labels
from annotations.lookups import find_book
from narrdb.console import print_lines, save
from narrdb.management.base import NarrdbCommand
from narrdb.tables.formats import CSV


class Command(NarrdbCommand):
    help = "Carry a book's labels over to another edition, and list those that find no place."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("old", metavar="OLD", help="the labelled book's slug")
        parser.add_argument("new", metavar="NEW", help="the other edition's slug")
        parser.add_argument(
            "--output", metavar="FILE", type=Path, help="for the list; default: standard output"
        )
        parser.add_argument(
            "--user", metavar="NAME", default="carried-labels", help="who the history says did it"
        )

    def handle(self, *, old: str, new: str, output: Path | None, user: str, **options: Any) -> None:
        with transaction.atomic():
            result = carry_labels(find_book(old), find_book(new), user=user)
            rows = list(map(asdict, result.unplaced))
            if output:
                save(CSV.as_file(UNPLACED_COLUMNS, rows), output)
        if rows and not output:
            print_lines(CSV.lines(UNPLACED_COLUMNS, rows), self.stdout)
        notes = carried_report(result.imported, len(rows))
        if result.imported.added:
            notes.append(f"A worker or `narrdb rerun {new}` will update the other predictions.")
        self.note(*notes)
