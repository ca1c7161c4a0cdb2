"""Turning the failures that users can mend into one plain sentence."""

import io
import os
import re
import secrets
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from django.core.exceptions import PermissionDenied
from django.core.management import CommandError
from django.core.management.base import OutputWrapper
from django.db import ProgrammingError
from psycopg.errors import InsufficientPrivilege

from analysis.errors import UserError
from narrdb.database.connection import DATABASE_ERRORS, describe_database_error, first_line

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


# Shells report death by a signal as this plus the signal's number.
_SIGNALLED = 128


@contextmanager
def plain_failures() -> Iterator[None]:
    """Exit non-zero with a sentence on standard error. Only a bug keeps its traceback."""
    try:
        yield
        sys.stdout.flush()
    except (UserError, PermissionDenied) as error:
        _fail(str(error))
    except CommandError as error:
        _fail(str(error), error.returncode)
    except DATABASE_ERRORS as error:
        _fail(describe_database_error(error))
    except ProgrammingError as error:
        if not isinstance(error.__cause__, InsufficientPrivilege):
            raise
        _fail(f"The role in DATABASE_URL lacks a right that narrdb needs: {first_line(error)}.")
    except BrokenPipeError:
        # Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail("The output was closed before it was all written.", _SIGNALLED + signal.SIGPIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or first_line(error)}.")
    except KeyboardInterrupt:
        _fail("Interrupted.", _SIGNALLED + signal.SIGINT)


def _fail(sentence: str, status: int = 1) -> NoReturn:
    # A file's name may hold control codes, which a terminal would obey.
    shown = (char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in sentence)
    print("".join(shown), file=sys.stderr)
    sys.exit(status)
