"""The process that fetches the models and then runs django-q2; `workers.py` starts it.

It is apart from the web server because django-q2 forks, which is unsafe in a process with threads.
"""

import multiprocessing
import os
import select
import signal
import sys
from contextlib import suppress

import django
from django.conf import settings
from django.db import Error, connection

from narrdb.management.failures import plain_failures

# How other commands recognise live workers in pg_stat_activity.
APPLICATION_NAME = "narrdb worker"
_HEARTBEAT_SECONDS = 1


def main(workers: int) -> None:
    multiprocessing.set_start_method("fork")
    settings.Q_CLUSTER["workers"] = workers
    if workers:
        settings.DATABASES["default"]["OPTIONS"]["application_name"] = APPLICATION_NAME
    django.setup()

    # A process of its own keeps torch and its threads out of this one, which forks.
    fetching = multiprocessing.Process(target=_fetch_models)
    fetching.start()
    while fetching.is_alive():
        _heartbeat()
    if workers:
        _run_cluster()
    while not workers:
        _heartbeat()


def _fetch_models() -> None:
    """A failure is reported but stops nothing: books already analysed can still be read.

    Other languages' models wait for the first book that needs them.
    """
    from narrdb.pipeline.models import fetch_models

    with plain_failures():
        fetch_models()


def _run_cluster() -> None:
    from django_q.cluster import Cluster

    from narrdb.pipeline.queue import start_recovery

    start_recovery()
    connection.close()
    cluster = Cluster()
    cluster.start()
    while cluster.sentinel and cluster.sentinel.is_alive():
        _heartbeat()


def _heartbeat() -> None:
    """Keep a connection open, and end the whole cluster if the command that owns it has died."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        with suppress(Error):
            connection.close()
    # The owner never writes to this pipe, so it turns readable only by being closed.
    closed, _, _ = select.select([sys.stdin], [], [], _HEARTBEAT_SECONDS)
    if closed:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    with plain_failures():
        main(int(sys.argv[1]))
