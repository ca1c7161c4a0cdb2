"""What a command writes: data to standard output or a file, and a failure as one sentence."""

import io
import os
import re
import secrets
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NoReturn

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
# Shells report death by a signal as this plus the signal's number.
_SIGNALLED = 128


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
    # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    with (
        explaining_write_errors(path),
        path.open("wb") if path.exists() and not path.is_file() else atomic_file(path) as file,
    ):
        file.writelines(blocks)


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a new file that takes the place of `path` only if the block ends well.

    It has the mode of the file that it replaces or, if `private`, is for its owner's eyes only.
    """
    target = path.resolve()
    draft = target.with_name(f".narrdb-{secrets.token_hex(8)}.part")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if target.exists() and not private:
            draft.chmod(target.stat().st_mode)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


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
