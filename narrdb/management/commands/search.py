import shutil
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.core.management.base import CommandParser

from annotations.languages import language_name
from narrdb.console import print_lines, printable
from narrdb.management.base import NarrdbCommand
from narrdb.management.rows import write_rows
from narrdb.search.forms import SearchQuestion, answer, checked
from narrdb.search.rankings import Passage
from narrdb.tables.definitions import Type
from narrdb.tables.formats import FORMATS

_WIDEST = 100  # longer lines of prose are hard to read
_COLUMNS = {
    "book": Type.TEXT,
    "title": Type.TEXT,
    "author": Type.TEXT,
    "year": Type.INTEGER,
    "section": Type.TEXT,
    "progress": Type.NUMBER,
    "position": Type.INTEGER,
    "start_char": Type.INTEGER,
    "end_char": Type.INTEGER,
    "text": Type.TEXT,
    "score": Type.NUMBER,
    "speaker": Type.TEXT,
    "language": Type.TEXT,
}


class Command(NarrdbCommand):
    help = "Find passages by meaning, by words, or by likeness to another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", metavar="TEXT", nargs="*", help="what to look for")
        for name, field in SearchQuestion().fields.items():
            if name != "q":
                choices = list(getattr(field, "choices", ())) or None
                flag = f"--{name.replace('_', '-')}"
                parser.add_argument(flag, choices=choices, help=str(field.help_text))
        parser.add_argument(
            "--format", choices=["text", *FORMATS], help="default: text on a terminal, else jsonl"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        text = " ".join(options["text"]).encode(errors="replace").decode()
        passages = answer(checked({**options, "q": text}))
        if not passages:
            self.stderr.write("No passage matches. A book can be searched once it is analysed.")
        name = options["format"] or ("text" if self.stdout.isatty() else "jsonl")
        if name == "text":
            print_lines(_by_language(passages), self.stdout)
        else:
            write_rows(_COLUMNS, map(asdict, passages), self.stdout, name, None)


def _by_language(passages: list[Passage]) -> Iterator[str]:
    rankings = {code: list(own) for code, own in groupby(passages, key=attrgetter("language"))}
    for code, own in rankings.items():
        if len(rankings) > 1:
            yield f"In {language_name(code)} books:\n\n"
        yield from _readable(own)


def _readable(passages: list[Passage]) -> Iterator[str]:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for rank, passage in enumerate(passages, 1):
        place = f"{passage.book} {passage.start_char}-{passage.end_char}"
        place += f", {passage.speaker}" if passage.speaker else ""
        text = textwrap.fill(
            " ".join(passage.text.split()), width, initial_indent="   ", subsequent_indent="   "
        )
        yield printable(f"{rank}. {passage.title} ({place}), score {passage.score:.3f}\n{text}\n\n")
