"""django-q2's pool of workers, changed so that each fetches its own task once it is free.

As it comes, a cluster fetches two tasks ahead, which another cluster then cannot have. It also
hands them over through a queue with a lock, and a worker that is killed while idle takes that
lock with it, which stops every other worker for good.
"""

import logging
import os
import signal
import time
from multiprocessing import Event, Process, Value
from types import FrameType
from typing import Any
from uuid import uuid4

from django.db import connection
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signing import SignedPackage
from django_q.worker import worker

from narrdb.database.outages import DATABASE_ERRORS, explained
from narrdb.pipeline.claims import WORKER
from narrdb.pipeline.queue import recover
from narrdb.pipeline.runner import Stopped
from narrdb.pipeline.tasks import Broker

# How long a dead worker's book lies untouched. It costs three short queries.
RECOVERY_SECONDS = 2.0

logger = logging.getLogger(__name__)


class Pool(Sentinel):
    """Runs `size` workers, and one more in reserve for reruns, until it is killed."""

    def __init__(self, size: int) -> None:
        super().__init__(Event(), Event(), uuid4(), Broker(), start=False)
        self.pool_size = size + 1
        self._reserve: Process | None = None
        self.start()

    def spawn_worker(self) -> None:
        is_reserve = self._reserve not in self.pool
        timer = Value("f", -1)
        arguments = (_Reserve() if is_reserve else _Inbox(), self.result_queue, timer, self.timeout)
        process = self.spawn_process(_work, *arguments)
        process.timer = timer
        self.pool.append(process)
        if is_reserve:
            self._reserve = process

    def spawn_pusher(self) -> Any:
        """With nothing to push, this process looks for abandoned work."""
        return self.spawn_process(_keep_recovering)


class _Inbox:
    """Stands where django-q2's worker expects its queue."""

    def __init__(self) -> None:
        self.broker = Broker()

    def open(self) -> None:
        connection.settings_dict["OPTIONS"]["application_name"] = WORKER

    def get(self) -> Any:
        while True:
            try:
                for _, package in self.fetch():
                    return SignedPackage.loads(package)
            except DATABASE_ERRORS:
                connection.close()
                time.sleep(Conf.POLL)

    def fetch(self) -> list[tuple[int, str]]:
        return self.broker.dequeue()


class _Reserve(_Inbox):
    """Takes reruns only, and none until the others are too busy: till then it loads no model."""

    is_needed = False

    def open(self) -> None:
        self.broker.reruns_only = True
        # The other workers have shared out the cores.
        os.environ["NARRDB_THREADS"] = "1"

    def fetch(self) -> list[tuple[int, str]]:
        if not self.is_needed:
            first = self.broker.first_rerun()
            time.sleep(3 * Conf.POLL)
            self.is_needed = first is not None and first == self.broker.first_rerun()
        return super().fetch() if self.is_needed else []


def _work(inbox: _Inbox, *arguments: Any) -> None:
    signal.signal(signal.SIGTERM, _stop)
    connection.settings_dict["CONN_MAX_AGE"] = None
    inbox.open()
    try:
        worker(inbox, *arguments)
    except Stopped:
        os._exit(0)


def _stop(received: int, frame: FrameType | None) -> None:
    raise Stopped


def _keep_recovering() -> None:
    said = ""
    while True:
        try:
            recover()
            said = ""
        except DATABASE_ERRORS as error:
            connection.close()
            if said != explained(error):
                said = explained(error)
                logger.warning("%s The workers will wait.", said)
        time.sleep(RECOVERY_SECONDS)
