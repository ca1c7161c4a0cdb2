import sys
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from narrdb.management.base import NarrdbCommand
from narrdb.management.writing import add_output_options, pairs, write_rows
from narrdb.sql.limits import Limits, configured
from narrdb.sql.running import run
from narrdb.sql.saved import asked


class Command(NarrdbCommand):
    help = "Run one read-only SQL query on the tables."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", metavar="QUERY", nargs="?", help="or - to read standard input")
        parser.add_argument("--saved", metavar="SLUG", help="instead, a saved query or an example")
        parser.add_argument(
            "--set", action="append", default=[], metavar="NAME=VALUE", help="the value of :NAME"
        )
        parser.add_argument(
            "--timeout", dest="seconds", type=float, help=f"default: {Limits.seconds}"
        )
        parser.add_argument("--max-rows", dest="rows", type=int, help=f"default: {Limits.rows}")
        parser.add_argument(
            "--max-megabytes", dest="megabytes", type=float, help=f"default: {Limits.megabytes}"
        )
        add_output_options(parser)

    def handle(self, *args: Any, query: str | None, **options: Any) -> None:
        if query == "-":
            query = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
        limits = configured()
        given = {name: options[name] for name in vars(limits) if options[name] is not None}
        text, values = asked(query, options["saved"], pairs("--set", options["set"]))
        result = run(text, values, replace(limits, **given))
        if result.warning:
            self.stderr.write(result.warning)
        if result.cut:
            self.stderr.write(f"{result.cut} Raise --max-rows or --max-megabytes for more.")
        write_rows(result.types, result.rows(), self.stdout, options["format"], options["output"])
