"""A process that loads the models once, and forks a cluster or a command for each line it reads.

Its stages are the real ones, but wait at any gate that a test has closed: see `Gate`.
"""

import ctypes
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection, transaction

FOLDER = Path(sys.argv[1])


def pass_gate(name):
    with (FOLDER / "arrivals").open("a") as arrivals:
        print(os.getpid(), name, file=arrivals)
    if (FOLDER / f"{name} stuck").exists():
        # Native code that never returns to Python, whatever signal comes.
        mutex = ctypes.create_string_buffer(64)
        for _ in range(2):
            ctypes.CDLL(None).pthread_mutex_lock(mutex)
    while (FOLDER / name).exists():
        time.sleep(0.02)


def add_gates(stage):
    """One once the result is computed, and one once its rows are written but not committed."""

    def gated(method, point):
        def call(book, *arguments):
            result = method(book, *arguments)
            pass_gate(f"{book.slug} {stage.name} {point}")
            return result

        return call

    stage.compute, stage.store = gated(stage.compute, "computed"), gated(stage.store, "written")


def warm_up():
    from analysis.readers.files import read_book
    from annotations.actions.books import add_book
    from narrdb.pipeline.runner import bring_up_to_date

    with transaction.atomic():
        bring_up_to_date(add_book(read_book("a.txt", "“Hello,” said Ada.".encode())).book.pk)
        transaction.set_rollback(True)
    connection.close()


def gated_study(compute):
    def call(study, progress):
        pass_gate("study begun")
        return compute(study, progress)

    return call


def end_time_of_stuck_workers(pool):
    """Stands for two hours passing, for a worker that has come to a gate marked as stuck."""
    while True:
        time.sleep(0.1)
        for line in (FOLDER / "arrivals").read_text().splitlines():
            pid, _, name = line.partition(" ")
            for worker in pool.pool:
                if str(worker.pid) == pid and (FOLDER / f"{name} stuck").exists():
                    worker.timer.value = 0


def be(name, *arguments):
    from narrdb.console import plain_failures
    from narrdb.server.cluster import run_pool
    from narrdb.workers import pool

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    log = os.open(FOLDER / "log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    if name == "cluster":

        class Hurried(pool.Pool):
            def guard(self):
                threading.Thread(target=end_time_of_stuck_workers, args=[self], daemon=True).start()
                super().guard()

        pool.Pool = Hurried
        run_pool(*arguments)
    with plain_failures():
        call_command(name, *arguments)
    print(f"{name} succeeded", flush=True)


def main():
    django.setup()
    from django_q.conf import Conf

    from annotations.locks import book_changed
    from narrdb.pipeline.plan import STAGES
    from narrdb.studies import running
    from narrdb.workers import pool

    warm_up()
    pool.RECOVERY_SECONDS = Conf.GUARD_CYCLE = Conf.POLL = 0.1
    for stage in STAGES:
        add_gates(stage)
    running.compute = gated_study(running.compute)
    book_changed.connect(lambda book, **signal: pass_gate(f"{book.slug} added"), weak=False)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        if not (child := os.fork()):
            return be(*json.loads(line))
        print(child, flush=True)
    return None


if __name__ == "__main__":
    main()
