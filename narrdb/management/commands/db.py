from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.database.connection import embedded_server
from narrdb.management.base import NarrdbCommand
from narrdb.sql import roles, sessions
from narrdb.startup import prepare_database


class Command(NarrdbCommand):
    help = "Manage the embedded PostgreSQL server, or print a read-only connection."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "action",
            choices=["start", "stop", "status", "reader", "roles"],
            help="reader: how psql, R and DuckDB connect; roles: the SQL that sets up their role "
            "and the console's on your own server",
        )
        parser.add_argument(
            "--conninfo", action="store_true", help="with reader: only libpq's connection string"
        )

    def handle(self, *args: Any, action: str, conninfo: bool, **options: Any) -> None:
        if action == "reader":
            prepare_database()
            details = sessions.connection_details()
            self.stdout.write(sessions.conninfo(details) if conninfo else sessions.recipes(details))
        elif action == "roles":
            prepare_database()
            self.stdout.write(roles.administrators_statements())
        else:
            self._manage(action)

    def _manage(self, action: str) -> None:
        server = embedded_server()
        if server is None:
            raise UserError("DATABASE_URL is set, so narrdb has no embedded server to manage.")
        if action == "start":
            prepare_database()
        elif action == "stop":
            server.stop()
        state = "running" if server.process() else "stopped"
        self.stdout.write(f"The embedded PostgreSQL in {server.home} is {state}.")
