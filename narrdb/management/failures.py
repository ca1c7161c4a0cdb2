"""Turning the failures that users can mend into one plain sentence."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from django.core.exceptions import PermissionDenied
from django.core.management import CommandError
from django.db import ProgrammingError
from psycopg.errors import InsufficientPrivilege

from analysis.errors import UserError
from narrdb.database.outages import DATABASE_ERRORS, explained, first_line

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
        _fail(explained(error))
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
