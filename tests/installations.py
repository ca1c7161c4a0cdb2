"""narrdb as a user runs it: in processes of its own, on a home of its own."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import quote

import psutil
import psycopg
import pytest

from narrdb.database.embedded import EmbeddedServer

# Only a bound on a hang: a first run downloads models.
PATIENCE_SECONDS = 300


class Installation:
    def __init__(self, home):
        self.server = EmbeddedServer(home)
        self.processes = []

    def start(self, *arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-m", "narrdb", *arguments],
            env=os.environ | {"NARRDB_HOME": str(self.server.home)} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.processes.append(process)
        return process

    def run(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def url(self, *, user=None, password=None, name=None):
        own = self.server.django_settings()
        login = f"{user or own['USER']}:{password or own['PASSWORD']}"
        return f"postgresql://{login}@{quote(own['HOST'], safe='')}/{name or own['NAME']}"

    def sql(self, statement, **login):
        with psycopg.connect(self.url(**login), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.server.stop()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_with_children(process):
    """All at once, as a power cut would, so that none of them tidies up after another."""
    process.suspend()
    family = [process, *process.children(recursive=True)]
    for act in (psutil.Process.suspend, psutil.Process.kill):
        for member in family:
            with suppress(psutil.NoSuchProcess):
                act(member)
    wait_until(lambda: not any(map(is_alive, family)))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


@pytest.fixture
def installation(tmp_path):
    fresh = Installation(tmp_path / "home")
    yield fresh
    fresh.close()
