"""The options and the output of the commands that write rows."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from django.core.management.base import CommandParser, OutputWrapper

from analysis.errors import UserError
from narrdb import charts
from narrdb.tables.formats import FORMATS, JSONL, Format, Rows, TextFormat
from narrdb.tables.output import print_lines, save
from narrdb.tables.table import Type

# Programs would fail to open JSON Lines under these names.
_OTHER_FORMATS = {"tsv", "xls", "xlsx", "ods", "gz", "zip"}


def add_output_options(parser: CommandParser) -> None:
    parser.add_argument(
        "--format", choices=FORMATS, help="default: the extension of --output, else jsonl"
    )
    parser.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument(
        "--allow-stale", action="store_true", help="write the rows as they are, without a rerun"
    )


def add_print_options(parser: CommandParser) -> None:
    widths = " or ".join(f"{mm} mm" for mm in charts.WIDTHS.values())
    parser.add_argument(
        "--width",
        choices=charts.WIDTHS,
        default=charts.Format.width,
        help=f"{widths} (default: %(default)s)",
    )
    parser.add_argument(
        "--style", choices=charts.STYLES, default=charts.Format.style, help="default: %(default)s"
    )


def write_rows(
    types: Mapping[str, Type], rows: Rows, out: OutputWrapper, name: str | None, path: Path | None
) -> None:
    """In the format of this name, to the file if there is one."""
    path = None if path == Path("-") else path
    chosen = FORMATS[name] if name else _format_of(path)
    if path:
        save(chosen.as_file(types, rows), path)
    elif isinstance(chosen, TextFormat):
        print_lines(chosen.lines(types, rows), out)
    elif out.isatty():
        raise UserError("Parquet is not text; name a file with --output.")
    else:
        sys.stdout.buffer.writelines(chosen.as_file(types, rows))


def pairs(option: str, given: Iterable[str]) -> dict[str, str]:
    """The values of an option that is repeated as NAME=VALUE."""
    found: dict[str, str] = {}
    for item in given:
        name, is_pair, value = item.partition("=")
        if not is_pair or name.strip() in found:
            raise UserError(f"Give {option} as NAME=VALUE, once for each name, not {item!r}.")
        found[name.strip()] = value
    return found


def _format_of(path: Path | None) -> Format:
    extension = path.suffix.lower().removeprefix(".") if path else ""
    if extension in _OTHER_FORMATS:
        raise UserError(f"Cannot write .{extension} files; choose from {', '.join(FORMATS)}.")
    return FORMATS.get(extension, JSONL)
