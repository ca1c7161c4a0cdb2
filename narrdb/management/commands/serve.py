from typing import Any

from django.core.management.base import CommandParser

from narrdb.accounts.login import ensure_administrator, login_path
from narrdb.management.base import NarrdbCommand
from narrdb.server import http
from narrdb.server.http import check_security
from narrdb.server.processes import (
    running_database,
    running_workers,
    until_stopped,
    watch,
    worker_count,
)


class Command(NarrdbCommand):
    help = "Run the web server and the workers until Ctrl-C."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
        )
        parser.add_argument(
            "--port", type=http.port_number, default=8000, help="default: 8000; 0 takes a free port"
        )
        parser.add_argument(
            "--workers",
            type=worker_count,
            default=1,
            metavar="N",
            help="books analysed at once (default: 1); 0 leaves them to `narrdb worker`",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        from narrdb.sample import add_sample_if_empty

        with until_stopped(), http.listen(host, port) as listener:
            check_security(listener)
            with running_database():
                add_sample_if_empty()
                with running_workers(workers) as cluster:
                    address = http.address(listener)
                    http.start(listener, host)
                    self._welcome(address)
                    # This thread's connection stays open, which tells a restore to keep off.
                    watch(cluster)

    def _welcome(self, address: str) -> None:
        # Output that is not a terminal may be kept, as Docker's logs are.
        user, password = ensure_administrator(with_password=self.stdout.isatty())
        name = user.get_username()
        if password:
            advice = f"{password} (shown only now)"
        elif user.has_usable_password():
            advice = f"unchanged (`narrdb changepassword {name}` sets another)"
        else:
            advice = f"none yet (choose one after logging in, or by `narrdb changepassword {name}`)"
        lines = [
            f"narrdb is running at {address}/ (Ctrl-C stops it)",
            f"  Log in with this link, which works once: {address}{login_path(user)}",
            f"  User: {name}",
            f"  Password: {advice}",
        ]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
