"""What all of narrdb's commands share."""

from argparse import SUPPRESS
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import connections

from narrdb.console import plain_failures
from narrdb.startup import prepare_database


class NarrdbCommand(BaseCommand):
    """A command that finds the database ready, and fails with one plain sentence."""

    # CI runs Django's checks; running them again would slow every command.
    requires_system_checks = ()
    prepares_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser("narrdb", subcommand, **kwargs)

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        super().add_base_argument(parser, *args, **(kwargs | {"help": SUPPRESS}))

    def run_from_argv(self, argv: list[str]) -> None:
        """Run from the command line. Code that uses `call_command` has its database already."""
        self._called_from_command_line = True
        options = vars(self.create_parser(argv[0], argv[1]).parse_args(argv[2:]))
        arguments = options.pop("args", ())
        with plain_failures():
            try:
                if self.prepares_database:
                    prepare_database()
                self.execute(*arguments, **options)
            finally:
                connections.close_all()
