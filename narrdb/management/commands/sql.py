import sys
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.management.base import NarrdbCommand, pairs
from narrdb.management.rows import add_output_options, write_rows
from narrdb.sql.execution import run
from narrdb.sql.limits import Limits, configured_limits
from narrdb.sql.saved import asked
from narrdb.sql.statements import parse
from narrdb.startup import queue_outdated_books


class Command(NarrdbCommand):
    help = "Run one read-only SQL query on the tables."
    queues_outdated_books = False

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
        parser.add_argument(
            "--allow-cut", action="store_true", help="write the first rows of a larger result"
        )
        add_output_options(parser)

    def handle(self, *args: Any, query: str | None, **options: Any) -> None:
        if query == "-":
            query = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
        limits = configured_limits()
        given = {name: options[name] for name in vars(limits) if options[name] is not None}
        text, values = asked(query, options["saved"], pairs("--set", options["set"]))
        if (statement := parse(text)).depends_on_stages:
            queue_outdated_books()
            if not options["allow_stale"]:
                from narrdb.pipeline.freshness import update

                update(statement.scope)
        result = run(text, values, replace(limits, **given))
        if result.warning:
            self.stderr.write(result.warning)
        if result.cut:
            advice = f"{result.cut} Raise --max-rows or --max-megabytes for more"
            # Printing a few rows on purpose is a preview, but a file would pass for the whole.
            is_preview = not options["output"] and given.keys() & {"rows", "megabytes"}
            if not (options["allow_cut"] or is_preview):
                raise UserError(f"{advice}, or add --allow-cut. Nothing was written.")
            self.stderr.write(f"{advice}.")
        write_rows(result.types, result.rows(), self.stdout, options["format"], options["output"])
