"""A batch of books on two clusters that share only the database, against the same on one."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, urlencode

from django.db import connection, transaction

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.document import Document
from analysis.readers.files import book_files, read_path
from annotations.actions.books import add_book
from annotations.models import Book, StageRun
from narrdb.benchmarks.scratch import execute, scratch_database
from narrdb.pipeline.plan import UNFINISHED
from narrdb.server.processes import own_environment
from narrdb.workers.tasks import count_workers

_POLL_SECONDS = 0.25  # this process shares the cores that it measures
_WARMING_CHARACTERS = 3000

Cluster = subprocess.Popen[bytes]


def measure(paths: Sequence[Path]) -> dict[str, float]:
    """The batch's time on one cluster and on two, without loading models or reading files."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if len(cores) < 2:
        raise UserError("This benchmark needs two cores, and Linux to keep a cluster on each.")
    documents = [read_path(file) for file in book_files(paths)]
    if len(documents) < 2:
        raise UserError("Give two books or more.")
    seconds, clusters = [], []
    with scratch_database(), ExitStack() as stack:
        # Neighbours in the list may be halves of one physical core.
        for core in (cores[0], cores[-1]):
            clusters.append(stack.enter_context(_cluster(core)))
            while count_workers() < len(clusters):
                _pause(clusters)
            _analyse(_openings(documents) * 2 * len(clusters), clusters)
            seconds.append(_analyse(documents, clusters))
        words = sum(Book.objects.values_list("words", flat=True))
    one, two = seconds
    return {
        "books": len(documents),
        "words": words,
        "one_cluster_s": one,
        "two_clusters_s": two,
        "speedup": one / two,
    }


def _openings(documents: Sequence[Document]) -> list[Document]:
    """A page in each language, on which a worker loads its models."""
    return [
        replace(one, body=Span(start, min(end, start + _WARMING_CHARACTERS)))
        for one in {document.language: document for document in documents}.values()
        for start, end in [one.body]
    ]


def _analyse(documents: Sequence[Document], clusters: Sequence[Cluster]) -> float:
    """Seconds for the clusters to finish these books, in an otherwise empty library."""
    execute(f"TRUNCATE {Book._meta.db_table} CASCADE")
    with transaction.atomic():
        for document in documents:
            # A line after the body tells copies of one text apart.
            add_book(replace(document, text=f"{document.text}\n{secrets.token_hex(4)}"))
    began = time.perf_counter()
    while Book.objects.filter(status__in=UNFINISHED).exists():
        _pause(clusters)
    seconds = time.perf_counter() - began
    if run := StageRun.objects.exclude(results=1).first():
        cause = run.error or f"it ran {run.results} times"
        raise UserError(f"The stage {run.stage} of {run.book} went wrong: {cause}")
    return seconds


def _pause(clusters: Sequence[Cluster]) -> None:
    if any(cluster.poll() is not None for cluster in clusters):
        raise UserError("A cluster has stopped: see the messages above.")
    time.sleep(_POLL_SECONDS)


@contextmanager
def _cluster(core: int) -> Iterator[Cluster]:
    """`narrdb worker` on one core, with a home and a secret key of its own."""
    with tempfile.TemporaryDirectory(prefix="narrdb-benchmark-") as home:
        own = {"NARRDB_HOME": home, "NARRDB_SECRET_KEY": "", "NARRDB_THREADS": "1"}
        allowed = os.sched_getaffinity(0)
        # A child is born on its parent's cores.
        os.sched_setaffinity(0, {core})
        try:
            cluster = subprocess.Popen(
                [sys.executable, "-P", "-m", "narrdb", "worker"],
                env=own_environment() | own | {"DATABASE_URL": _database_url()},
            )
        finally:
            os.sched_setaffinity(0, allowed)
        with cluster:
            try:
                yield cluster
            finally:
                cluster.terminate()


def _database_url() -> str:
    own = connection.settings_dict
    user, password, host, name = (
        quote(own[part], safe="") for part in ("USER", "PASSWORD", "HOST", "NAME")
    )
    port = f":{own['PORT']}" if own["PORT"] else ""
    return f"postgresql://{user}:{password}@{host}{port}/{name}?{urlencode(own['OPTIONS'])}"
