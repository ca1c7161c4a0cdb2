import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.charts.files import IMAGES, Figure, PrintFormat
from narrdb.charts.pages import specification
from narrdb.console import print_lines, printable
from narrdb.management.base import NarrdbCommand
from narrdb.management.options import add_form_options, add_print_options, form_values, write_figure
from narrdb.management.rows import write_rows
from narrdb.pipeline.freshness import update
from narrdb.tables.formats import FORMATS
from narrdb.tables.rows import Row
from narrdb.words.api import LINES, concordance_table
from narrdb.words.concordance import Concordance
from narrdb.words.frequencies import TABLES, Frequencies, FrequencyForm

_BESIDE = 44  # columns, for the book and the speaker


class Command(NarrdbCommand):
    help = (
        "List every occurrence of a word or a phrase in context, with its speaker; or count them."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "words", metavar="WORDS", nargs="*", help=str(FrequencyForm.base_fields["q"].help_text)
        )
        parser.add_argument(
            "--table", choices=(LINES, *TABLES), default=LINES, help="default: lines"
        )
        parser.add_argument(
            "--format",
            choices=("text", *FORMATS),
            help="default: the extension of --output; else text on a terminal, or jsonl",
        )
        parser.add_argument(
            "--output",
            metavar="FILE",
            type=Path,
            help="default: standard output; .svg, .png or .pdf draws the dispersion or the groups",
        )
        add_form_options(parser, FrequencyForm, but=["q"])
        add_print_options(parser)

    def handle(self, *, words: list[str], table: str, output: Path | None, **options: Any) -> None:
        query = " ".join(words).encode(errors="replace").decode()
        found = Concordance(form_values(FrequencyForm, options | {"q": query}))
        update(found.scope)
        if output and output.suffix.lower()[1:] in IMAGES:
            name = "dispersion" if table in (LINES, "books") else table
            if not (drawing := Frequencies(found).drawings().get(name)):
                raise UserError("Only the dispersion and the groups can be drawn.")
            write_figure(
                Figure(specification(drawing), PrintFormat.of(options)), output, self.stdout
            )
            return
        types, rows = concordance_table(found, table)
        is_for_reading = table == LINES and not output
        if options["format"] == "text" and not is_for_reading:
            raise UserError("Only the lines can be printed as text; choose another format.")
        if is_for_reading and (options["format"] or (self.stdout.isatty() and "text")) == "text":
            print_lines(_aligned(rows), self.stdout)
        else:
            write_rows(types, rows, self.stdout, options["format"], output)


def _aligned(lines: Iterable[Row]) -> Iterator[str]:
    side = max(20, (shutil.get_terminal_size().columns - _BESIDE) // 2)
    for line in lines:
        rest = " ".join(line["match"].split()) + line["right"]
        who = line["speaker"] or line["kind"]
        words = f"{line['left'][-side:]:>{side}}{rest[:side]:<{side}}"
        yield printable(f"{line['book'][:20]:<20} {words} {who[:21]}") + "\n"
