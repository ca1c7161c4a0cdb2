import signal
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from narrdb.backup.contents import summary
from narrdb.backup.dump import back_up
from narrdb.database.connection import start_server
from narrdb.database.schema import MigrationHistory
from narrdb.management.base import NarrdbCommand
from narrdb.startup import prepare_database


class Command(NarrdbCommand):
    help = "Save the whole database in one file. The server can go on running."
    # After an upgrade, the backup to have is the one from before the migrations.
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="such as narrdb.zip")
        parser.add_argument("--force", action="store_true", help="replace FILE if it exists")

    def handle(self, *args: Any, file: Path, force: bool, **options: Any) -> None:
        # Ending as for Ctrl-C removes the unfinished file.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        start_server()
        if not MigrationHistory().applied:
            prepare_database()
        manifest = back_up(file, force=force)
        self.note(f"Saved {summary(manifest)} in {file}.")
