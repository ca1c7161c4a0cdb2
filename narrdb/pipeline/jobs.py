"""Run studies and other jobs in the background, once each, and again if their worker dies."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.tasks import async_task

from analysis.errors import UserError
from annotations.models import Job
from annotations.models.jobs import UNFINISHED
from narrdb.pipeline.claims import claim, waiting_tasks
from narrdb.pipeline.runner import MAX_ATTEMPTS, described, throttled
from narrdb.pipeline.stage import Progress

logger = logging.getLogger(__name__)

# Each takes the job and a `Progress`, computes, and gives back a function that stores the result.
_WORK = {"study": "narrdb.studies.running.compute", "axisbuild": "narrdb.axes.building.compute"}
_TASK = f"{__name__}.run"

Store = Callable[[], None]


def queue_job(job: Job) -> None:
    async_task(_TASK, job._meta.model_name, job.pk, task_name=str(job)[:100])


def run(kind: str, number: int, watcher: Progress | None = None) -> bool:
    """The task. False if another process has the job. Delivering it twice does no harm."""
    unfinished = _model(kind).objects.filter(pk=number, status__in=UNFINISHED)
    with claim(number, kind) as claimed:
        if claimed and (job := unfinished.first()):
            if job.attempts >= MAX_ATTEMPTS:
                stops = f"Its worker was stopped {job.attempts} times, perhaps short of memory."
                unfinished.update(status=Job.Status.FAILED, error=stops)
            else:
                unfinished.update(status=Job.Status.RUNNING, progress=0, attempts=job.attempts + 1)
                _attempt(import_string(_WORK[kind]), job, unfinished, watcher)
    return claimed


def recover_jobs() -> None:
    """Queue again the unfinished jobs that no process has and no task is about to reach."""
    expected = waiting_tasks(_TASK)
    for kind in _WORK:
        for job in _model(kind).objects.filter(status__in=UNFINISHED).order_by("pk"):
            with claim(job.pk, kind) as abandoned:
                pass
            if abandoned and (kind, job.pk) not in expected:
                queue_job(job)


def _model(kind: str) -> Any:
    return apps.get_model("annotations", kind)


def _attempt(
    compute: Callable[[Any, Progress], Store], job: Job, row: Any, watcher: Progress | None
) -> None:
    began = time.perf_counter()
    try:
        store = compute(job, throttled(lambda share: row.update(progress=share), watcher))
        with transaction.atomic():
            seconds = time.perf_counter() - began
            # It may have been deleted meanwhile.
            if row.update(
                status=Job.Status.DONE, progress=1, finished=timezone.now(), seconds=seconds
            ):
                store()
    except KeyboardInterrupt:
        row.update(status=Job.Status.FAILED, error="It was interrupted.")
        raise
    except SystemExit:
        # This is how django-q2 ends a task that has run past its limit.
        row.update(status=Job.Status.FAILED, error="It ran out of time.")
        raise
    except Exception as error:
        if not isinstance(error, UserError):
            if connection.connection is None or not connection.is_usable():
                raise
            logger.debug("%s failed.", job, exc_info=True)
        row.update(status=Job.Status.FAILED, error=described(error))
