"""Start the database and the workers for `serve` or `worker`, and leave nothing behind."""

import logging
import os
import signal
import subprocess
import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

import psutil

from analysis.errors import UserError
from narrdb.database.connection import embedded_server, restart_if_crashed
from narrdb.database.embedded import lock_exclusively
from narrdb.startup import prepare_database

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Each worker holds a connection, and PostgreSQL allows 100 unless told otherwise.
MAX_WORKERS = 64
_ROOT = Path(__file__).resolve().parents[2]
_WATCH_SECONDS = 2
_GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C, SIGTERM or a closed terminal ends the block, as the normal way out."""
    for number in _STOP_SIGNALS:
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def running_database(*, with_roles: bool = True) -> Iterator[None]:
    """A prepared database. An embedded server that had to be started is stopped afterwards."""
    server = embedded_server()
    if server and server.process():
        server = None
    try:
        prepare_database(with_roles=with_roles)
        yield
    finally:
        if server and lock_exclusively(server.home):
            server.stop()
        elif server:
            logger.info("Another command is using the database: `narrdb db stop` stops it later.")


def worker_count(text: str) -> int:
    if not text.isdecimal() or int(text) > MAX_WORKERS:
        raise ArgumentTypeError(f"give a whole number up to {MAX_WORKERS}")
    return int(text)


def threads_each(workers: int) -> int:
    """Return each worker's share of the cores, so that workers do not fight over them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // max(1, workers))


def own_environment() -> dict[str, str]:
    """Return the environment in which a child process imports this very narrdb.

    `python manage.py` runs its own checkout, whichever narrdb is installed.
    """
    environment = os.environ.copy()
    if (_ROOT / "manage.py").exists():
        paths = [str(_ROOT), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return environment


@contextmanager
def running_workers(count: int) -> Iterator[subprocess.Popen[bytes]]:
    """A cluster in a process group of its own, which ends with the block or with this process."""
    environment = own_environment()
    if not environment.get("NARRDB_THREADS"):
        environment["NARRDB_THREADS"] = str(threads_each(count))
    # Without this, macOS kills a forked worker as soon as it looks up the system's proxies.
    environment["OBJC_DISABLE_INITIALIZE_FORK_SAFETY"] = "YES"
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "narrdb.server.cluster", str(count)],
        env=environment,
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as cluster:
        try:
            yield cluster
        finally:
            stop_cluster(cluster.pid)


def watch(cluster: subprocess.Popen[bytes]) -> None:
    """Keep the embedded database running for ever, unless the cluster dies."""
    last_warning = ""
    while cluster.poll() is None:
        try:
            restart_if_crashed()
            last_warning = ""
        except (UserError, OSError) as error:
            if last_warning != str(error):
                logger.warning(last_warning := str(error))
        time.sleep(_WATCH_SECONDS)
    raise UserError("The workers stopped unexpectedly: see the messages above.")


def stop_cluster(group: int) -> None:
    """End the cluster's processes now. django-q2's own stop would wait for the book in hand.

    A stage stores its rows in one transaction and is queued again at the next start, so nothing
    is lost this way. The workers get a moment to note that it was not their book that killed them.
    """
    deadline = time.monotonic() + _GRACE_SECONDS
    try:
        with suppress(psutil.Error, ProcessLookupError):
            members = psutil.Process(group).children(recursive=True)
            os.killpg(group, signal.SIGTERM)
            for member in members:
                with suppress(psutil.Error):
                    while member.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                        time.sleep(0.02)
    finally:
        # macOS refuses to signal a group of zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _interrupt(received: int, frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the tidying short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
