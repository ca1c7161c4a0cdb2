"""django-q2's pool of workers, changed so that each fetches its own task once it is free.

This is the one module that relies on django-q2's internals (`Sentinel`, its pusher and `worker`),
so pyproject.toml bounds that library's version. It does so for faults of the stock cluster, which
tests/narrdb/faults provokes, and not for speed:

- It fetches two tasks ahead, which another cluster then cannot have.
- It hands them over through a queue with a lock. A worker that is killed while idle takes that lock
  with it, which stops every other worker for good.
- It only asks a worker that is past its time limit to stop, which native code ignores.
"""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Event, RawArray, Value
from types import FrameType
from typing import Any
from uuid import uuid4

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.signing import SignedPackage
from django_q.worker import worker

from narrdb.database.connection import DATABASE_ERRORS, describe_database_error
from narrdb.workers import tasks
from narrdb.workers.tasks import (
    BOOK_QUEUES,
    RERUN_QUEUES,
    STUDY_QUEUES,
    WORKER,
    Priorities,
    Queue,
    WorkerStopped,
)

# How long a dead worker's book lies untouched. It costs a few short queries.
RECOVERY_SECONDS = 2.0
# A worker that heeded its time limit is on its way out, and may hold the result queue's lock.
_EXIT_SECONDS = 1
_LONGEST_TASK_NAME = 64

logger = logging.getLogger(__name__)


class Broker(ORM):
    """Gives out one task at a time, and deletes it as it does so.

    A lease would keep a dead worker's task for hours, whereas recovery notices in seconds.
    """

    queues: Priorities = BOOK_QUEUES

    @staticmethod
    def get_connection(list_key: str | None = None) -> QuerySet[OrmQ]:
        """django-q2's own connects at once, and its workers would share that connection."""
        return OrmQ.objects.all()

    def dequeue(self) -> list[tuple[int, str]]:
        task = tasks.take(self.queues)
        if task is None:
            time.sleep(Conf.POLL)
            return []
        kind, _, number = task.payload.partition(" ")
        package = {
            "id": f"{task.pk:032}",
            "name": task.payload,
            "func": "narrdb.pipeline.queue.run_task",
            "args": (kind, int(number)),
            "kwargs": {"reruns_only": self.queues == RERUN_QUEUES},
            "started": timezone.now(),
        }
        return [(task.pk, SignedPackage.dumps(package))]


class Pool(Sentinel):
    """Runs `size` workers for books, one for studies and one for reruns, until it is killed.

    `recover` is called every few seconds. `on_timeout` gets the kind and primary key of a task
    whose worker had to be killed.
    """

    def __init__(
        self, size: int, *, recover: Callable[[], None], on_timeout: Callable[[str, int], None]
    ) -> None:
        super().__init__(Event(), Event(), uuid4(), Broker(), start=False)
        self._recover, self._on_timeout = recover, on_timeout
        # The first takes no study, so that studies can never hold back every book.
        others = [_Inbox((*BOOK_QUEUES, *STUDY_QUEUES)) for _ in range(size - 1)]
        self._inboxes = [
            _Inbox(BOOK_QUEUES),
            *others,
            _Inbox(STUDY_QUEUES),
            _RerunInbox(RERUN_QUEUES),
        ]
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
        return self.spawn_process(_keep_recovering, self._recover)

    def reincarnate(self, process: Any) -> None:
        """Kill a worker that is past its time."""
        if process in self.pool and process.is_alive():
            process.join(_EXIT_SECONDS)
            process.kill()
            if task := process.inbox.current_task.value.decode():
                kind, number = task.split()
                # Failing that, the task is tried again, as after any other death.
                with suppress(*DATABASE_ERRORS):
                    self._on_timeout(kind, int(number))
        super().reincarnate(process)


class _Inbox:
    """Stands where django-q2's worker expects its queue."""

    def __init__(self, queues: Priorities) -> None:
        self.broker = Broker()
        self.broker.queues = queues
        # The last task's name, in memory that the pool shares.
        self.current_task: Any = RawArray("c", _LONGEST_TASK_NAME)

    def open(self) -> None:
        if self.broker.queues != STUDY_QUEUES:
            connection.settings_dict["OPTIONS"]["application_name"] = WORKER

    def get(self) -> Any:
        while True:
            try:
                for _, package in self.fetch():
                    task = SignedPackage.loads(package)
                    self.current_task.value = task["name"].encode()
                    return task
            except DATABASE_ERRORS:
                connection.close()
                time.sleep(Conf.POLL)

    def fetch(self) -> list[tuple[int, str]]:
        return self.broker.dequeue()


class _RerunInbox(_Inbox):
    """Takes reruns only, and none until the others are too busy: till then it loads no model."""

    is_needed = False

    def open(self) -> None:
        # The other workers have shared out the cores.
        os.environ["NARRDB_THREADS"] = "1"

    def fetch(self) -> list[tuple[int, str]]:
        if not self.is_needed:
            first = tasks.first_in(Queue.RERUN)
            time.sleep(3 * Conf.POLL)
            self.is_needed = first is not None and first == tasks.first_in(Queue.RERUN)
        return super().fetch() if self.is_needed else []


def _work(inbox: _Inbox, *arguments: Any) -> None:
    signal.signal(signal.SIGTERM, _stop)
    connection.settings_dict["CONN_MAX_AGE"] = None
    inbox.open()
    try:
        worker(inbox, *arguments)
    except WorkerStopped:
        os._exit(0)
    inbox.current_task.value = b""


def _stop(received: int, frame: FrameType | None) -> None:
    raise WorkerStopped


def _keep_recovering(recover: Callable[[], None]) -> None:
    last_warning = ""
    while True:
        try:
            recover()
            last_warning = ""
        except DATABASE_ERRORS as error:
            connection.close()
            if last_warning != describe_database_error(error):
                last_warning = describe_database_error(error)
                logger.warning("%s The workers will wait.", last_warning)
        time.sleep(RECOVERY_SECONDS)
