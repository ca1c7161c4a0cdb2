"""Run studies and other jobs in the background, once each, and again if their worker dies."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from annotations.models import Job
from annotations.models.jobs import UNFINISHED
from narrdb import features
from narrdb.database.connection import is_connection_lost
from narrdb.pipeline.runner import (
    MAX_ATTEMPTS,
    OUT_OF_TIME,
    describe_error,
    progress_reporter,
    too_many_attempts,
)
from narrdb.pipeline.stage import Progress
from narrdb.workers import tasks
from narrdb.workers.tasks import WorkerStopped, locked_ids, work_lock

Store = Callable[[], None]

logger = logging.getLogger(__name__)


def queue_job(job: Job) -> None:
    kind = str(job._meta.model_name)
    tasks.put(kind, job.pk, tasks.Queue.STUDY if kind == "study" else tasks.Queue.SOON)


def run_job(kind: str, number: int, watcher: Progress | None = None) -> bool:
    """Run the job unless it is finished; return False if another process has it."""
    unfinished = _model(kind).objects.filter(pk=number, status__in=UNFINISHED)
    with work_lock(number, kind) as acquired:
        if acquired and (job := unfinished.first()):
            tasks.drop(kind, number)
            if job.attempts >= MAX_ATTEMPTS:
                unfinished.update(status=Job.Status.FAILED, error=too_many_attempts(job.attempts))
            else:
                unfinished.update(status=Job.Status.RUNNING, progress=0, attempts=job.attempts + 1)
                _attempt(import_string(features.JOBS[kind]), job, unfinished, watcher)
    return acquired


def recover_jobs() -> None:
    """Queue again the unfinished jobs that no process has and no task waits for."""
    for kind in features.JOBS:
        without_task = _model(kind).objects.filter(~tasks.has_task(kind), status__in=UNFINISHED)
        for job in without_task.order_by("pk"):
            if job.pk not in locked_ids(kind):
                queue_job(job)


def fail_running(kind: str, number: int, error: str) -> None:
    running = _model(kind).objects.filter(pk=number, status=Job.Status.RUNNING)
    running.update(status=Job.Status.FAILED, error=error)


def _model(kind: str) -> Any:
    return apps.get_model("annotations", kind)


def _attempt(
    compute: Callable[[Any, Progress], Store], job: Job, row: Any, watcher: Progress | None
) -> None:
    began = time.perf_counter()
    try:
        store = compute(job, progress_reporter(lambda share: row.update(progress=share), watcher))
        with transaction.atomic():
            seconds = time.perf_counter() - began
            # It may have been deleted meanwhile.
            if row.update(
                status=Job.Status.DONE, progress=1, finished=timezone.now(), seconds=seconds
            ):
                store()
    except WorkerStopped:
        row.update(status=Job.Status.QUEUED, attempts=job.attempts)
        raise
    except KeyboardInterrupt:
        row.update(status=Job.Status.FAILED, error="It was interrupted.")
        raise
    except SystemExit:
        # This is how django-q2 ends a task that has run past its limit.
        row.update(status=Job.Status.FAILED, error=OUT_OF_TIME)
        raise
    except Exception as error:
        if is_connection_lost(error):
            raise
        logger.debug("%s failed.", job, exc_info=True)
        row.update(status=Job.Status.FAILED, error=describe_error(error))
