import signal
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from narrdb.backup.contents import summary
from narrdb.backup.restore import restore
from narrdb.database.connection import start_server
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Put a backup in place of the database. Stop the server and the workers first."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="made by `narrdb backup`")
        parser.add_argument(
            "--force",
            action="store_true",
            help="replace a database that holds work; a copy is kept in NARRDB_HOME/backups",
        )

    def handle(self, *args: Any, file: Path, force: bool, **options: Any) -> None:
        # Ending as for Ctrl-C removes an unfinished safety copy.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        start_server()
        restored = restore(file, force=force)
        lines = [f"Restored {summary(restored.manifest)}, as of {restored.manifest.created}."]
        if restored.safety_copy:
            before = "What was here" if force else "Nobody's work was here, but what there was"
            lines.append(f"{before} is kept in {restored.safety_copy}.")
        lines.append("Everybody logs in again, with the passwords and tokens of the backup.")
        self.note(*lines)
