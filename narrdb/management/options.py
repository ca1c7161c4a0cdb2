"""The options that several commands share, and what those commands do with them."""

import logging
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser, OutputWrapper
from django.db.models import QuerySet

from analysis.errors import UserError
from analysis.languages import DEFAULT, LANGUAGES
from annotations.actions.metadata import find_books, import_metadata
from annotations.metadata.collections import read_pairs
from annotations.metadata.files import (
    FIELDS,
    MAX_MEGABYTES,
    MetadataRecord,
    MetadataSource,
    read_metadata_file,
)
from annotations.models import Book
from annotations.sheets.reader import load
from narrdb.charts.files import CAPTION, STYLES, WIDTHS, Figure, PrintFormat
from narrdb.console import save
from narrdb.web.forms import Choice, Choices, Form, Items

# Beside a checkout, where the tests look too.
_DEFAULT_DATA = Path("../shared/data")


@dataclass(frozen=True)
class MetadataFile:
    """A sheet or a catalogue that has been read and checked."""

    name: str
    source: MetadataSource
    entries: list[MetadataRecord]

    def apply(self, books: QuerySet[Book] | None = None, *, store: bool = True) -> str:
        """Describe the books that match, and return a report."""
        matches = find_books(self.entries, books)
        if store:
            import_metadata(matches, self.source.origin)
        lines = [f"{self.name} matches {len(matches.pairs)} of the books."]
        if self.source.is_sheet:
            used = (f"{name}={heading}" for name, heading in self.source.columns.items())
            lines.append(f"Columns: {', '.join(used)}.")
        return "\n".join([*lines, *matches.notes(name_rows=self.source.is_sheet)])


def add_print_options(parser: CommandParser) -> None:
    """Add the options for a printed figure's width and style."""
    widths = " or ".join(f"{mm} mm" for mm in WIDTHS.values())
    parser.add_argument(
        "--width",
        choices=WIDTHS,
        default=PrintFormat.width,
        help=f"{widths} (default: %(default)s)",
    )
    parser.add_argument(
        "--style", choices=STYLES, default=PrintFormat.style, help="default: %(default)s"
    )


def add_form_options(parser: CommandParser, form: type[Form], *, but: Sequence[str] = ()) -> None:
    """Add an option for each of the form's fields. That of a list may be repeated."""
    for name, field in form.base_fields.items():
        if name not in but:
            choices = getattr(field, "choices", ()) if type(field) in (Choice, Choices) else ()
            known = [key for key, _ in choices if key]
            parser.add_argument(
                f"--{name.replace('_', '-')}",
                action="append" if isinstance(field, Items | Choices) else "store",
                metavar="|".join(known) or None,
                help=str(field.help_text or field.label),
            )


def form_values(form: type[Form], options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the cleaned values of the options that `add_form_options` added."""
    given = {name: options.get(name) for name in form.base_fields}
    lone = {name: one[0] for name, one in given.items() if isinstance(one, list) and len(one) == 1}
    return form.of(given | lone).checked()


def write_figure(drawn: Figure, path: Path, out: OutputWrapper) -> None:
    """Write the figure in the format of the file's ending, and its caption beside it."""
    # Not STEM.txt, which may well be the book's own text.
    caption = path.with_name(f"{path.name}.{CAPTION}")
    for target, data in {
        path: drawn.file(path.suffix.lower()[1:]),
        caption: drawn.file(CAPTION),
    }.items():
        save([data], target)
        out.write(str(target))


def add_column_option(parser: CommandParser) -> None:
    """Add `--column`, whose values `read_files` takes."""
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=HEADING",
        help=f"say which column of the sheet holds one of: {', '.join(FIELDS)}",
    )


def read_files(paths: Sequence[Path], columns: Sequence[str]) -> list[MetadataFile]:
    """The metadata files, each checked to its end before anything is stored."""
    if columns and not paths:
        raise UserError("--column needs a sheet; give one with --metadata.")
    chosen = read_pairs(columns)
    files = []
    for path in paths:
        data = load(path, MAX_MEGABYTES)
        try:
            source = read_metadata_file(data, chosen)
            files.append(MetadataFile(path.name, source, source.entries()))
        except UserError as error:
            raise UserError(f"{path.name}: {error}") from None
    return files


def add_corpus_arguments(
    parser: CommandParser, names: Sequence[str], others: Sequence[str] = ()
) -> None:
    """Add the models, language and corpora that `train` and `evaluate` work on."""
    choices = ", ".join([*names, *others])
    parser.add_argument("names", nargs="*", metavar="MODEL", help=f"{choices}; default: all models")
    parser.add_argument(
        "--language", choices=LANGUAGES, default=DEFAULT.code, help="default: %(default)s"
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=_DEFAULT_DATA,
        metavar="DIR",
        help="the folder that holds the corpora, such as litbank and pdnc (default: %(default)s)",
    )


def chosen(given: Sequence[str], names: Sequence[str], others: Sequence[str] = ()) -> list[str]:
    """The models asked for, in the order that they build up. `others` count only by name."""
    choices = [*names, *others]
    if unknown := sorted(set(given) - {*choices, "all"}):
        raise UserError(f"There is no model {unknown[0]!r}; choose from {', '.join(choices)}.")
    wanted = {*given, *names} if "all" in given or not given else set(given)
    return [name for name in choices if name in wanted]


def show_progress() -> None:
    """Show the science's log of its progress on standard error."""
    logger = logging.getLogger("analysis")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
