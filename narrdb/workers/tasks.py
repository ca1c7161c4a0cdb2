"""The tasks that wait in django-q2's table, and which of them a free worker takes.

A task is stored as a kind and a primary key in plain text, such as `book 17`, and not as a signed
pickle. So SQL can find and move it, and machines that share the database need share no secret.
"""

import time
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from annotations.models import Book, Study
from narrdb.workers.claims import BOOK, count_workers

# For each worker: enough short books to fill the time until the last long one ends.
_TAIL_BOOKS = 6


class Lane(StrEnum):
    RERUN = "rerun"  # seconds of work on a book that somebody has just labelled
    SOON = "soon"  # minutes of work that somebody waits for, such as an axis
    BULK = "bulk"  # new books, and changes to every book
    STUDY = "study"  # up to hours each, so they never get the last worker that takes books


BOOK_LANES = ((Lane.SOON,), (Lane.RERUN, Lane.BULK))
RERUN_LANES = ((Lane.RERUN,),)
STUDY_LANES = ((Lane.STUDY,),)


def put(kind: str, number: int, lane: Lane) -> None:
    """Add the task, or move it to this lane. It is committed with the caller's transaction."""
    if not _task(kind, number).update(key=lane):
        OrmQ.objects.create(key=lane, payload=f"{kind} {number}", lock=timezone.now())


def drop(kind: str, number: int) -> None:
    _task(kind, number).delete()


def lane_of(kind: str, number: int) -> str | None:
    """None if no such task waits."""
    return _task(kind, number).values_list("key", flat=True).first()


def has_task(kind: str) -> Exists:
    """A condition on the rows of that kind."""
    own = Concat(Value(f"{kind} "), Cast(OuterRef("pk"), CharField()))
    return Exists(OrmQ.objects.filter(payload=own))


def _task(kind: str, number: int) -> QuerySet[OrmQ]:
    return OrmQ.objects.filter(payload=f"{kind} {number}")


class Broker(ORM):
    """Gives out one task at a time, and deletes it as it does so.

    A lease would keep a dead worker's task for hours, whereas `recover` notices in seconds.
    """

    # A lane is served only while those before it are empty. Reruns have a worker of their own.
    # Ahead of the books here too, they could stop an import for as long as a team keeps labelling.
    lanes: Sequence[Sequence[Lane]] = BOOK_LANES

    @property
    def reruns_only(self) -> bool:
        return self.lanes == RERUN_LANES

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
            "func": "narrdb.pipeline.queue.perform",
            "args": (kind, int(number)),
            "kwargs": {"reruns_only": self.reruns_only},
            "started": timezone.now(),
        }
        return [(task.pk, SignedPackage.dumps(package))]

    def first_rerun(self) -> OrmQ | None:
        return OrmQ.objects.filter(key=Lane.RERUN).order_by("pk").first()

    def _take(self) -> OrmQ | None:
        waiting = OrmQ.objects.order_by("pk")
        if not waiting.filter(key__in=[lane for group in self.lanes for lane in group]).exists():
            return None
        with transaction.atomic():
            for group in self.lanes:
                free = waiting.filter(key__in=group).select_for_update(skip_locked=True)
                if task := free.first():
                    if task.key == Lane.BULK:
                        task = _longest_of_the_last(free) or task
                    elif task.key == Lane.STUDY:
                        task = _study_of_the_least_demanding_user(free) or task
                    OrmQ.objects.filter(pk=task.pk).delete()
                    return task
        return None


def _study_of_the_least_demanding_user(free: QuerySet[OrmQ]) -> OrmQ | None:
    """The oldest study of whoever has the fewest waiting, so that one user's batch stops nobody."""
    waiting = list(Study.objects.filter(has_task("study")).order_by("pk").values_list("pk", "user"))
    counts = Counter(user for _, user in waiting)
    for number, _ in sorted(waiting, key=lambda study: counts[study[1]]):
        if task := free.filter(payload=f"study {number}").first():
            return task
    return None


def _longest_of_the_last(free: QuerySet[OrmQ]) -> OrmQ | None:
    """Several workers take a batch's last books longest first, so that they finish together."""
    workers = count_workers()
    most = _TAIL_BOOKS * workers
    last = list(OrmQ.objects.filter(key=Lane.BULK).values_list("payload", flat=True)[: most + 1])
    if workers < 2 or len(last) > most:
        return None
    books = Book.objects.filter(pk__in=[payload.partition(" ")[2] for payload in last])
    for number in books.order_by("-words").values_list("pk", flat=True):
        if task := free.filter(payload=f"{BOOK} {number}").first():
            return task
    return None
