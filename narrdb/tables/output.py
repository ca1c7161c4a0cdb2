"""Send a command's data to standard output or to a file."""

import io
import re
import secrets
import sys
from collections.abc import Iterable
from pathlib import Path

from django.core.management.base import OutputWrapper

from analysis.errors import UserError

# Control codes but for tab and line end, the marks that reorder text on the screen, and the two
# noncharacters that XML forbids.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """The text without what a terminal would obey or an XML parser refuse."""
    return _CONTROL.sub("", text)


def print_lines(lines: Iterable[str], out: OutputWrapper) -> None:
    """Write UTF-8 whatever the locale: exactly to a pipe, and harmlessly to a terminal."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    for line in map(printable, lines) if out.isatty() else lines:
        out.write(line, ending="")
    out.flush()


def save(blocks: Iterable[bytes], path: Path) -> None:
    """Write the whole file, or leave what was there."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            _write(blocks, path)
        else:
            _replace(blocks, path.resolve())
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(blocks: Iterable[bytes], path: Path) -> None:
    draft = path.with_name(f".narrdb-{secrets.token_hex(8)}.part")
    try:
        draft.touch()
        if path.exists():
            draft.chmod(path.stat().st_mode)
        _write(blocks, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(blocks: Iterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(blocks)
