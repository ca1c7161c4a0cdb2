from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.lookups import find_book
from narrdb.books.figures import STAGES, book_figure, scope_of
from narrdb.charts.files import IMAGES, Figure, PrintFormat
from narrdb.management.base import NarrdbCommand, pairs
from narrdb.management.options import add_print_options, write_figure
from narrdb.pipeline.freshness import update


class Command(NarrdbCommand):
    help = "Write a book's arcs, a voice's emotion arc or its shape as a figure, with a caption."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("figure", choices=STAGES)
        parser.add_argument(
            "--output", type=Path, required=True, metavar="FILE", help=".svg, .png or .pdf"
        )
        parser.add_argument(
            "--set",
            metavar="KEY=VALUE",
            action="append",
            default=[],
            help="work; axis, for arcs; otherwise voice, lexicon, dimension, window or time",
        )
        add_print_options(parser)

    def handle(self, *, slug: str, figure: str, output: Path, **options: Any) -> None:
        if output.suffix.lower()[1:] not in IMAGES:
            raise UserError(f"Give the file one of the endings {', '.join(IMAGES)}.")
        update(scope_of(book := find_book(slug), figure))
        drawn = Figure(
            book_figure(book, figure, pairs("--set", options["set"])), PrintFormat.of(options)
        )
        write_figure(drawn, output, self.stdout)
