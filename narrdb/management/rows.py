"""Write a command's rows to standard output or a file, in the format that its options choose."""

import sys
from collections.abc import Mapping
from pathlib import Path

from django.core.management.base import CommandParser, OutputWrapper

from analysis.errors import UserError
from narrdb.console import print_lines, save
from narrdb.tables.definitions import Type
from narrdb.tables.formats import FORMATS, JSONL, Format, Rows, TextFormat

# Programs would fail to open JSON Lines under these names.
_OTHER_FORMATS = {"tsv", "xls", "xlsx", "ods", "gz", "zip"}


def add_output_options(parser: CommandParser) -> None:
    """Add the options that `write_rows` takes, and `--allow-stale`."""
    parser.add_argument(
        "--format", choices=FORMATS, help="default: the extension of --output, else jsonl"
    )
    parser.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument(
        "--allow-stale", action="store_true", help="write the rows as they are, without a rerun"
    )


def write_rows(
    types: Mapping[str, Type], rows: Rows, out: OutputWrapper, name: str | None, path: Path | None
) -> None:
    """Write the rows in the format of this name, to the file if there is one."""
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


def _format_of(path: Path | None) -> Format:
    extension = path.suffix.lower().removeprefix(".") if path else ""
    if extension in _OTHER_FORMATS:
        raise UserError(f"Cannot write .{extension} files; choose from {', '.join(FORMATS)}.")
    return FORMATS.get(extension, JSONL)
