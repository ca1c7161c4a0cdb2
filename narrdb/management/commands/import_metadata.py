from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from narrdb.management.base import NarrdbCommand
from narrdb.management.options import add_column_option, read_files


class Command(NarrdbCommand):
    help = "Describe stored books from a sheet or Gutenberg's catalogue."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="CSV, xlsx or RDF")
        add_column_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")

    def handle(self, *, files: list[Path], column: list[str], **options: Any) -> None:
        checked = read_files(files, column)
        with transaction.atomic():
            reports = [file.apply(store=not options["dry_run"]) for file in checked]
        self.note(*reports)
