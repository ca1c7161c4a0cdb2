"""django-q2's pool of workers, changed so that each fetches its own task once it is free.

As it comes, a cluster fetches two tasks ahead, which another cluster then cannot have. It also
hands them over through a queue with a lock, and a worker that is killed while idle takes that
lock with it, which stops every other worker for good.
"""

import logging
import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Event, RawArray, Value
from types import FrameType
from typing import Any
from uuid import uuid4

from django.db import connection
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signing import SignedPackage
from django_q.worker import worker

from narrdb.database.outages import DATABASE_ERRORS, explained
from narrdb.pipeline.queue import fail_out_of_time, recover
from narrdb.pipeline.runner import Stopped
from narrdb.sql import guard
from narrdb.workers.claims import WORKER
from narrdb.workers.tasks import BOOK_LANES, RERUN_LANES, STUDY_LANES, Broker, Lane

# How long a dead worker's book lies untouched. It costs a few short queries.
RECOVERY_SECONDS = 2.0
# A worker that heeded its time limit is on its way out, and may hold the result queue's lock.
_EXIT_SECONDS = 1
_LONGEST_TASK_NAME = 64

logger = logging.getLogger(__name__)


class Pool(Sentinel):
    """Runs `size` workers for books, one for studies and one for reruns, until it is killed."""

    def __init__(self, size: int) -> None:
        super().__init__(Event(), Event(), uuid4(), Broker(), start=False)
        # The first takes no study, so that studies can never hold back every book.
        others = [_Inbox((*BOOK_LANES, *STUDY_LANES)) for _ in range(size - 1)]
        self._inboxes = [_Inbox(BOOK_LANES), *others, _Inbox(STUDY_LANES), _Reserve(RERUN_LANES)]
        self.pool_size = len(self._inboxes)
        self.start()

    def spawn_worker(self) -> None:
        served = [process.inbox for process in self.pool]
        inbox = next(inbox for inbox in self._inboxes if inbox not in served)
        timer = Value("f", -1)
        process = self.spawn_process(_work, inbox, self.result_queue, timer, self.timeout)
        process.timer, process.inbox = timer, inbox
        self.pool.append(process)

    def spawn_pusher(self) -> Any:
        """With nothing to push, this process looks for abandoned work."""
        return self.spawn_process(_keep_recovering)

    def reincarnate(self, process: Any) -> None:
        """Kill a worker that is past its time. django-q2 only asks, which native code ignores."""
        if process in self.pool and process.is_alive():
            process.join(_EXIT_SECONDS)
            process.kill()
            if task := process.inbox.in_hand.value.decode():
                kind, number = task.split()
                # Failing that, the task is tried again, as after any other death.
                with suppress(*DATABASE_ERRORS):
                    fail_out_of_time(kind, int(number))
        super().reincarnate(process)


class _Inbox:
    """Stands where django-q2's worker expects its queue."""

    def __init__(self, lanes: Sequence[Sequence[Lane]]) -> None:
        self.broker = Broker()
        self.broker.lanes = lanes
        # The last task's name, in memory that the pool shares.
        self.in_hand: Any = RawArray("c", _LONGEST_TASK_NAME)

    def open(self) -> None:
        if self.broker.lanes != STUDY_LANES:
            connection.settings_dict["OPTIONS"]["application_name"] = WORKER

    def get(self) -> Any:
        while True:
            try:
                for _, package in self.fetch():
                    task = SignedPackage.loads(package)
                    self.in_hand.value = task["name"].encode()
                    return task
            except DATABASE_ERRORS:
                connection.close()
                time.sleep(Conf.POLL)

    def fetch(self) -> list[tuple[int, str]]:
        return self.broker.dequeue()


class _Reserve(_Inbox):
    """Takes reruns only, and none until the others are too busy: till then it loads no model."""

    is_needed = False

    def open(self) -> None:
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
    inbox.in_hand.value = b""


def _stop(received: int, frame: FrameType | None) -> None:
    raise Stopped


def _keep_recovering() -> None:
    said = ""
    while True:
        try:
            recover()
            guard.stop_queries()
            said = ""
        except DATABASE_ERRORS as error:
            connection.close()
            if said != explained(error):
                said = explained(error)
                logger.warning("%s The workers will wait.", said)
        time.sleep(RECOVERY_SECONDS)
