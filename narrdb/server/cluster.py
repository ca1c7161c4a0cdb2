"""The process that fetches the models and then runs django-q2; `workers.py` starts it.

It is apart from the web server because django-q2 forks, which is unsafe in a process with threads.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import wait

import django

from narrdb.console import plain_failures


def main(workers: int) -> None:
    multiprocessing.set_start_method("fork")
    django.setup()
    from narrdb.workers.pool import Pool

    # A process of its own keeps torch and its threads out of this one, which forks.
    _run(_fetch_models)
    if workers:
        _run(lambda: Pool(workers))
    else:
        _run(signal.pause)


def _fetch_models() -> None:
    """A failure is reported but stops nothing: books already analysed can still be read.

    Other languages' models wait for the first book that needs them.
    """
    from narrdb.pipeline.models import fetch_models

    with plain_failures():
        fetch_models()


def _run(work: Callable[[], object]) -> None:
    """In a child. The whole cluster ends if the command that owns it dies meanwhile."""
    child = multiprocessing.Process(target=work)
    child.start()
    while child.is_alive():
        # The owner never writes to this pipe, so it turns readable only by being closed.
        if sys.stdin.fileno() in wait([sys.stdin.fileno(), child.sentinel], timeout=1):
            os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    with plain_failures():
        main(int(sys.argv[1]))
