"""A process that loads the models once, and forks a cluster or a command for each line it reads.

Its stages are the real ones, but wait at any gate that a test has closed: see `Gate`.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection, transaction

FOLDER = Path(sys.argv[1])


def pass_gate(name):
    with (FOLDER / "arrivals").open("a") as arrivals:
        print(os.getpid(), name, file=arrivals)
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
    from analysis.reading.files import read_book
    from annotations.actions.books import add_book
    from narrdb.pipeline.runner import bring_up_to_date

    with transaction.atomic():
        bring_up_to_date(add_book(read_book("a.txt", "“Hello,” said Ada.".encode())).book.pk)
        transaction.set_rollback(True)
    connection.close()


def be(name, *arguments):
    from narrdb.management.failures import plain_failures
    from narrdb.serving.pool import Pool

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    log = os.open(FOLDER / "log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    if name == "cluster":
        Pool(*arguments)
    with plain_failures():
        call_command(name, *arguments)
    print(f"{name} succeeded", flush=True)


def main():
    django.setup()
    from django_q.conf import Conf

    from annotations.actions.changing import book_changed
    from narrdb.pipeline.plan import STAGES
    from narrdb.serving import pool

    warm_up()
    pool.RECOVERY_SECONDS = Conf.GUARD_CYCLE = 0.2
    for stage in STAGES:
        add_gates(stage)
    book_changed.connect(lambda book, **signal: pass_gate(f"{book.slug} added"), weak=False)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        if not (child := os.fork()):
            return be(*json.loads(line))
        print(child, flush=True)
    return None


if __name__ == "__main__":
    main()
