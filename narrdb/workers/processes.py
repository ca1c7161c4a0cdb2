"""Starting and stopping a cluster of workers, from the command that owns it."""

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

import psutil

from analysis.errors import UserError
from narrdb.database.outages import revive_server

# Each worker holds a connection, and PostgreSQL allows 100 unless told otherwise.
MOST_WORKERS = 64
_ROOT = Path(__file__).resolve().parents[2]
_WATCH_SECONDS = 2
_GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


def worker_count(text: str) -> int:
    if not text.isdecimal() or int(text) > MOST_WORKERS:
        raise ArgumentTypeError(f"give a whole number up to {MOST_WORKERS}")
    return int(text)


def threads_each(workers: int) -> int:
    """A share of the cores that this process may use, so that workers do not fight over them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // max(1, workers))


def own_environment() -> dict[str, str]:
    """`python manage.py` runs its own checkout, whichever narrdb is installed; so must a child."""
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
        [sys.executable, "-P", "-m", "narrdb.workers.cluster", str(count)],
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
    said = ""
    while cluster.poll() is None:
        try:
            revive_server()
            said = ""
        except (UserError, OSError) as error:
            if said != str(error):
                logger.warning(said := str(error))
        time.sleep(_WATCH_SECONDS)
    raise UserError("The workers stopped unexpectedly: see the messages above.")


def stop_cluster(group: int) -> None:
    """django-q2's own stop would wait for the book in hand.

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
