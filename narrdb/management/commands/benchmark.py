import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.benchmarks import embedding, whole_analysis, workbench
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Measure speed and memory on a book, and print the figures as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", choices=("embedding", "analysis", "workbench"))
        parser.add_argument(
            "book", type=Path, metavar="FILE", help="for workbench, also a stored book's slug"
        )
        parser.add_argument(
            "--baseline", type=Path, metavar="SCRIPT", help="a notebook script to compare with"
        )

    def handle(self, *, kind: str, book: Path, baseline: Path | None, **options: Any) -> None:
        if kind == "workbench":
            if baseline:
                raise UserError("The workbench benchmark takes no --baseline.")
            figures = workbench.measure(book)
        elif kind == "analysis":
            figures = whole_analysis.measure(book, baseline)
        elif baseline:
            figures = embedding.measure(book, baseline)
        else:
            raise UserError("The embedding benchmark needs --baseline SCRIPT.")
        self.stdout.write(json.dumps({name: round(value, 4) for name, value in figures.items()}))
