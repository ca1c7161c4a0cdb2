"""The options that `train` and `evaluate` share."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from django.core.management.base import CommandParser

from analysis.errors import UserError

# Beside a checkout, where the tests look too.
_DEFAULT_DATA = Path("../shared/data")


def add_corpus_arguments(parser: CommandParser, names: Sequence[str]) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="MODEL", help=f"{', '.join(names)}; default: all"
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=_DEFAULT_DATA,
        metavar="DIR",
        help="the folder that holds litbank and pdnc (default: %(default)s)",
    )


def chosen(given: Sequence[str], names: Sequence[str]) -> list[str]:
    """In the order in which they build on each other."""
    if unknown := sorted(set(given) - {*names, "all"}):
        raise UserError(f"There is no model {unknown[0]!r}; choose from {', '.join(names)}.")
    return [name for name in names if name in given or "all" in given or not given]


def show_progress() -> None:
    logger = logging.getLogger("analysis")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
