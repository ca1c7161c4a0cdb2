from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.database.prepare import embedded_server, prepare
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Start, stop or check the embedded PostgreSQL server."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["start", "stop", "status"])

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        server = embedded_server()
        if server is None:
            raise UserError("DATABASE_URL is set, so narrdb has no embedded server to manage.")
        if action == "start":
            prepare()
        elif action == "stop":
            server.stop()
        state = "running" if server.process() else "stopped"
        self.stdout.write(f"The embedded PostgreSQL in {server.home} is {state}.")
