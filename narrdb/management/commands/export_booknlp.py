from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.exchange.booknlp import export_booknlp
from annotations.lookups import find_book
from narrdb.console import save
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import Scope, update


class Command(NarrdbCommand):
    help = "Write a book as BookNLP's .tokens, .entities, .quotes and .book files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the book")
        parser.add_argument(
            "--output", metavar="DIR", type=Path, required=True, help="the folder; created if new"
        )

    def handle(self, *, slug: str, output: Path, **options: Any) -> None:
        update(Scope.of_book(book := find_book(slug), "speakers"))
        files = export_booknlp(book)
        Path(output).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            save([content], Path(output, name))
        self.note(f"Wrote {', '.join(files)} in {output}.")
