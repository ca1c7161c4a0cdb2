"""What all of narrdb's commands share."""

from argparse import SUPPRESS
from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from analysis.errors import UserError
from narrdb.console import plain_failures, printable
from narrdb.startup import prepare_database


class NarrdbCommand(BaseCommand):
    """A command that finds the database ready, and fails with one plain sentence."""

    # CI runs Django's checks; running them again would slow every command.
    requires_system_checks = ()
    prepares_database = True
    # False for a command that imports the stages only once it knows that it needs them.
    queues_outdated_books = True
    _is_command_line = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser("narrdb", subcommand, **kwargs)

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        super().add_base_argument(parser, *args, **(kwargs | {"help": SUPPRESS}))

    def run_from_argv(self, argv: list[str]) -> None:
        self._is_command_line = True
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> str | None:
        # Code that uses `call_command` has its database already, and handles its own errors.
        if not self._is_command_line:
            return super().execute(*args, **options)
        with plain_failures():
            if self.prepares_database:
                prepare_database(with_stages=self.queues_outdated_books)
            return super().execute(*args, **options)

    def note(self, *lines: str) -> None:
        """Tell the user something on standard error, without the colour of an error."""
        self.stderr.write(printable("\n".join(lines)), style_func=str)


def pairs(option: str, given: Iterable[str]) -> dict[str, str]:
    """The values of an option that is repeated as NAME=VALUE."""
    found: dict[str, str] = {}
    for item in given:
        name, is_pair, value = item.partition("=")
        if not is_pair or name.strip() in found:
            raise UserError(f"Give {option} as NAME=VALUE, once for each name, not {item!r}.")
        found[name.strip()] = value
    return found
