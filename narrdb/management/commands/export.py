from contextlib import closing
from typing import Any

from django.core.management.base import CommandParser

from narrdb.management.base import NarrdbCommand
from narrdb.management.writing import add_output_options, pairs, write_rows
from narrdb.tables.catalogue import TABLES, find_table
from narrdb.tables.rows import select


class Command(NarrdbCommand):
    help = "Write a table as JSON Lines, CSV or Parquet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("table", metavar="TABLE", help=f"one of {', '.join(TABLES)}")
        parser.add_argument("--book", metavar="SLUG", help="only this book")
        parser.add_argument("--collection", metavar="NAME", help="only this collection's books")
        parser.add_argument(
            "--where",
            action="append",
            default=[],
            metavar="FILTER=VALUE",
            help="such as speaker=Emma, confidence__lte=0.5 or text__contains=money",
        )
        parser.add_argument("--columns", default="", metavar="A,B", help="only these columns")
        add_output_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        selection = select(
            find_table(options["table"]),
            book=options["book"],
            collection=options["collection"],
            where=pairs("--where", options["where"]),
            columns=options["columns"],
        )
        with closing(selection.stream()) as rows:
            write_rows(selection.types, rows, self.stdout, options["format"], options["output"])
