from typing import Any

from django.core.management.base import CommandParser
from django.db import connection

from analysis.errors import UserError
from narrdb.management.base import NarrdbCommand
from narrdb.server.processes import (
    running_database,
    running_workers,
    until_stopped,
    watch,
    worker_count,
)


class Command(NarrdbCommand):
    help = "Run workers without the web server, on this machine or another, until Ctrl-C."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--workers",
            type=worker_count,
            default=1,
            metavar="N",
            help="books analysed at once (default: 1)",
        )

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        if workers == 0:
            raise UserError("--workers must be at least 1.")
        # The SQL roles' passwords are made from the secret key, and a worker may have another.
        database = running_database(with_roles=False)
        with until_stopped(), database, running_workers(workers) as cluster:
            connection.close()
            self.note("Waiting for books to analyse (Ctrl-C stops).")
            watch(cluster)
