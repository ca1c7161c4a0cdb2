import shutil
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from django.core.management.base import CommandParser

from annotations.finding import find_book
from narrdb.management.base import NarrdbCommand
from narrdb.search.passages import Passage, search
from narrdb.tables.formats import FORMATS
from narrdb.tables.output import print_lines, printable

_WIDEST = 100  # longer lines of prose are hard to read


class Command(NarrdbCommand):
    help = "Find the passages that are nearest in meaning to a text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", metavar="TEXT", nargs="+", help="what to look for")
        parser.add_argument("--book", metavar="SLUG", help="only this book")
        parser.add_argument("--limit", metavar="N", type=int, default=10, help="default: 10")
        parser.add_argument(
            "--format", choices=["text", *FORMATS], help="default: text on a terminal, else jsonl"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        book = None if options["book"] is None else find_book(options["book"])
        passages = search(" ".join(options["text"]), book=book, limit=options["limit"])
        if not passages:
            self.stderr.write("There are no analysed passages to search yet.")
        name = options["format"] or ("text" if self.stdout.isatty() else "jsonl")
        if name == "text":
            lines = _readable(passages)
        else:
            columns = [field.name for field in fields(Passage)]
            lines = FORMATS[name].lines(columns, map(asdict, passages))
        print_lines(lines, self.stdout)


def _readable(passages: list[Passage]) -> Iterator[str]:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for rank, passage in enumerate(passages, 1):
        place = f"{passage.book} {passage.start_char}-{passage.end_char}"
        text = textwrap.fill(
            " ".join(passage.text.split()), width, initial_indent="   ", subsequent_indent="   "
        )
        yield printable(f"{rank}. {passage.title} ({place}), score {passage.score:.3f}\n{text}\n\n")
