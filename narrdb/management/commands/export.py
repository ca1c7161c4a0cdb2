from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.management.base import NarrdbCommand
from narrdb.tables.catalogue import TABLES, find_table
from narrdb.tables.formats import FORMATS, JSONL, Format
from narrdb.tables.output import print_lines, save
from narrdb.tables.rows import select

# Programs would fail to open JSON Lines under these names.
_OTHER_FORMATS = {"parquet", "tsv", "xls", "xlsx", "ods", "gz", "zip"}


class Command(NarrdbCommand):
    help = "Write a table as JSON Lines or CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("table", metavar="TABLE", help=f"one of {', '.join(TABLES)}")
        parser.add_argument("--book", metavar="SLUG", help="only this book")
        parser.add_argument("--collection", metavar="NAME", help="only this collection's books")
        parser.add_argument(
            "--format", choices=FORMATS, help="default: the extension of --output, else jsonl"
        )
        parser.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        table = find_table(options["table"])
        selection = select(table, book=options["book"], collection=options["collection"])
        path = None if options["output"] == Path("-") else options["output"]
        chosen = FORMATS[options["format"]] if options["format"] else _format_of(path)
        with closing(selection.stream()) as rows:
            if path:
                save(chosen.as_file(table.column_names, rows), path)
            else:
                print_lines(chosen.lines(table.column_names, rows), self.stdout)


def _format_of(path: Path | None) -> Format:
    extension = path.suffix.lower().removeprefix(".") if path else ""
    if extension in _OTHER_FORMATS:
        raise UserError(f"Cannot write .{extension} files; choose {' or '.join(FORMATS)}.")
    return FORMATS.get(extension, JSONL)
