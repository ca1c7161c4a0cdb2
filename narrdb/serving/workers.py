"""Starting and stopping a cluster of workers, from the command that owns it."""

import os
import signal
import subprocess
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from analysis.errors import UserError

# Each worker holds a connection, and PostgreSQL allows 100 unless told otherwise.
MOST_WORKERS = 64
_ROOT = Path(__file__).resolve().parents[2]


def worker_count(text: str) -> int:
    if not text.isdecimal() or int(text) > MOST_WORKERS:
        raise ArgumentTypeError(f"give a whole number up to {MOST_WORKERS}")
    return int(text)


def threads_each(workers: int) -> int:
    """A share of the cores that this process may use, so that workers do not fight over them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // max(1, workers))


@contextmanager
def running_workers(count: int) -> Iterator[subprocess.Popen[bytes]]:
    """A cluster in a process group of its own, which ends with the block or with this process."""
    environment = os.environ.copy()
    if not environment.get("NARRDB_THREADS"):
        environment["NARRDB_THREADS"] = str(threads_each(count))
    # Without this, macOS kills a forked worker as soon as it looks up the system's proxies.
    environment["OBJC_DISABLE_INITIALIZE_FORK_SAFETY"] = "YES"
    # `python manage.py` runs its own checkout, whichever narrdb is installed; so must the workers.
    if (_ROOT / "manage.py").exists():
        paths = [str(_ROOT), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "narrdb.serving.cluster", str(count)],
        env=environment,
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as cluster:
        try:
            yield cluster
        finally:
            # django-q2's own stop waits for the book in hand. A stage stores its rows in one
            # transaction and is queued again at the next start, so nothing is lost this way.
            with suppress(ProcessLookupError):
                os.killpg(cluster.pid, signal.SIGKILL)


def watch(cluster: subprocess.Popen[bytes]) -> None:
    """Wait for ever, unless the cluster dies."""
    cluster.wait()
    raise UserError("The workers stopped unexpectedly: see the messages above.")
