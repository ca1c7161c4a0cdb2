from contextlib import closing
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from narrdb.history.tables import LABELS, LABELS_WITH_BLIND
from narrdb.management.base import NarrdbCommand, pairs
from narrdb.management.rows import add_output_options, write_rows
from narrdb.pipeline.freshness import update
from narrdb.tables.registry import TABLES, find_table
from narrdb.tables.rows import Selection, select


class Command(NarrdbCommand):
    help = "Write a table as JSON Lines, CSV or Parquet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("table", metavar="TABLE", help=f"one of {', '.join(TABLES)}")
        parser.add_argument("--book", metavar="SLUG", help="only this book")
        parser.add_argument("--collection", metavar="NAME", help="only this collection's books")
        parser.add_argument("--work", metavar="TITLE", help="only this story of a collection")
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
        table = find_table(options["table"])
        work = {"work": options["work"]} if options["work"] else {}
        selection = select(
            # Whoever can run a command can read a backup, and so the blind labels.
            LABELS_WITH_BLIND if table is LABELS else table,
            book=options["book"],
            collection=options["collection"],
            where=pairs("--where", options["where"]) | work,
            columns=options["columns"],
        )
        if not options["allow_stale"]:
            update(selection.scope)
        with closing(selection.stream()) as rows:
            write_rows(selection.types, rows, self.stdout, options["format"], options["output"])
        if table is LABELS and _has_blind_rows(selection):
            self.note(
                "This includes blind labels: keep it from the annotators, "
                "or leave them out with --where blind=false."
            )


def _has_blind_rows(labels: Selection) -> bool:
    rows, _ = replace(labels, conditions=[*labels.conditions, ("blind = %s", True)]).page(1)
    return bool(rows)
