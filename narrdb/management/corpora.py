"""The options that `train` and `evaluate` share."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from django.core.management.base import CommandParser

from analysis.errors import UserError
from analysis.languages import DEFAULT, LANGUAGES

# Beside a checkout, where the tests look too.
_DEFAULT_DATA = Path("../shared/data")


def add_corpus_arguments(
    parser: CommandParser, names: Sequence[str], others: Sequence[str] = ()
) -> None:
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
    """In the order in which they build up. One of the others is chosen only by its name."""
    choices = [*names, *others]
    if unknown := sorted(set(given) - {*choices, "all"}):
        raise UserError(f"There is no model {unknown[0]!r}; choose from {', '.join(choices)}.")
    wanted = {*given, *names} if "all" in given or not given else set(given)
    return [name for name in choices if name in wanted]


def show_progress() -> None:
    logger = logging.getLogger("analysis")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
