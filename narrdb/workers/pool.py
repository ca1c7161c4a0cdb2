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

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.signing import SignedPackage
from django_q.worker import worker

from narrdb.database.connection import DATABASE_ERRORS, describe_database_error
from narrdb.pipeline.queue import fail_out_of_time, requeue_abandoned
from narrdb.sql import limits
from narrdb.workers.tasks import (
    BOOK_QUEUES,
    RERUN_QUEUES,
    STUDY_QUEUES,
    WORKER,
    Queue,
    WorkerStopped,
    _longest_of_the_last,
    _study_of_the_least_demanding_user,
)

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
        others = [_Inbox((*BOOK_QUEUES, *STUDY_QUEUES)) for _ in range(size - 1)]
        self._inboxes = [_Inbox(BOOK_QUEUES), *others, _Inbox(STUDY_QUEUES), _Reserve(RERUN_QUEUES)]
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

    def __init__(self, lanes: Sequence[Sequence[Queue]]) -> None:
        self.broker = Broker()
        self.broker.lanes = lanes
        # The last task's name, in memory that the pool shares.
        self.in_hand: Any = RawArray("c", _LONGEST_TASK_NAME)

    def open(self) -> None:
        if self.broker.lanes != STUDY_QUEUES:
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
    except WorkerStopped:
        os._exit(0)
    inbox.in_hand.value = b""


def _stop(received: int, frame: FrameType | None) -> None:
    raise WorkerStopped


def _keep_recovering() -> None:
    said = ""
    while True:
        try:
            requeue_abandoned()
            limits.stop_queries()
            said = ""
        except DATABASE_ERRORS as error:
            connection.close()
            if said != describe_database_error(error):
                said = describe_database_error(error)
                logger.warning("%s The workers will wait.", said)
        time.sleep(RECOVERY_SECONDS)


class Broker(ORM):
    """Gives out one task at a time, and deletes it as it does so.

    A lease would keep a dead worker's task for hours, whereas `recover` notices in seconds.
    """

    # A lane is served only while those before it are empty. Reruns have a worker of their own.
    # Ahead of the books here too, they could stop an import for as long as a team keeps labelling.
    lanes: Sequence[Sequence[Queue]] = BOOK_QUEUES

    @property
    def reruns_only(self) -> bool:
        return self.lanes == RERUN_QUEUES

    @staticmethod
    def get_connection(list_key: str | None = None) -> QuerySet[OrmQ]:
        """django-q2's own connects at once, and its workers would share that connection."""
        return OrmQ.objects.all()

    def dequeue(self) -> list[tuple[int, str]]:
        task = self._take()
        if task is None:
            time.sleep(Conf.POLL)
            return []
        kind, _, number = task.payload.partition(" ")
        package = {
            "id": f"{task.pk:032}",
            "name": task.payload,
            "func": "narrdb.pipeline.queue.run_task",
            "args": (kind, int(number)),
            "kwargs": {"reruns_only": self.reruns_only},
            "started": timezone.now(),
        }
        return [(task.pk, SignedPackage.dumps(package))]

    def first_rerun(self) -> OrmQ | None:
        return OrmQ.objects.filter(key=Queue.RERUN).order_by("pk").first()

    def _take(self) -> OrmQ | None:
        waiting = OrmQ.objects.order_by("pk")
        if not waiting.filter(key__in=[lane for group in self.lanes for lane in group]).exists():
            return None
        with transaction.atomic():
            for group in self.lanes:
                free = waiting.filter(key__in=group).select_for_update(skip_locked=True)
                if task := free.first():
                    if task.key == Queue.BULK:
                        task = _longest_of_the_last(free) or task
                    elif task.key == Queue.STUDY:
                        task = _study_of_the_least_demanding_user(free) or task
                    OrmQ.objects.filter(pk=task.pk).delete()
                    return task
        return None
