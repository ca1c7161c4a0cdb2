import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from django.conf import settings
from django.db import connection

from tests.installations import Installation, is_alive, wait_until


class Gate:
    """Holds whichever process reaches a point of a book's analysis, until it is opened."""

    def __init__(self, processes, name):
        self.processes, self.name = processes, name
        self.seen = len(processes.arrivals(name))
        (processes.folder / name).touch()

    def arrival(self):
        """Waits for the next process to come."""
        wait_until(lambda: len(self.processes.arrivals(self.name)) > self.seen)
        self.seen += 1
        return psutil.Process(self.processes.arrivals(self.name)[self.seen - 1])

    def open(self):
        (self.processes.folder / self.name).unlink()


class Processes:
    """Real clusters and commands on the tests' database."""

    def __init__(self, nursery, folder):
        self.nursery, self.folder, self.started = nursery, folder, []
        for path in folder.iterdir():
            path.unlink()
        for name in ("arrivals", "log"):
            (folder / name).touch()

    def start(self, *arguments):
        print(json.dumps(arguments), file=self.nursery.stdin, flush=True)
        self.started.append(psutil.Process(int(self.nursery.stdout.readline())))
        return self.started[-1]

    def cluster(self, workers=1):
        return self.start("cluster", workers)

    def gate(self, book, *point):
        return Gate(self, " ".join([getattr(book, "slug", book), *point]))

    def arrivals(self, name):
        lines = (self.folder / "arrivals").read_text().splitlines()
        return [int(line.split()[0]) for line in lines if line.partition(" ")[2] == name]

    def log(self):
        return (self.folder / "log").read_text()

    def close(self):
        for process in filter(is_alive, self.started):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def nursery(django_db_setup, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    own = {
        "DJANGO_SETTINGS_MODULE": "narrdb.settings",
        "DATABASE_URL": Installation(settings.NARRDB_HOME).url(
            name=connection.settings_dict["NAME"]
        ),
        "NARRDB_HOME": str(tmp_path_factory.mktemp("another home")),
        # Threads would not survive a fork.
        **dict.fromkeys(("NARRDB_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "tests.narrdb.faults.nursery", folder],
        cwd=Path(__file__).parents[3],
        env=os.environ | own,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield process, folder
        process.kill()


@pytest.fixture
def processes(transactional_db, nursery):
    own = Processes(*nursery)
    yield own
    own.close()
    assert "Traceback" not in own.log(), own.log()


class SmallDisk:
    """A real file system of a few megabytes, mounted where only its keeper process sees it."""

    def __init__(self, keeper, mount_point):
        self.keeper, self.mount_point = keeper, mount_point
        self.path = Path(f"/proc/{keeper.pid}/root{mount_point}")

    def fill(self, leaving=0):
        with (self.path / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(self.path).free - leaving)

    def free(self):
        (self.path / "ballast").unlink()

    def run_beside_keeper(self, *command, **environment):
        """For a program that resolves `path`, and would thereby leave the disk."""
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        return subprocess.run(
            ["nsenter", f"--target={self.keeper.pid}", "--mount", "--wd", *user, *command],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )


@pytest.fixture
def small_disk():
    if not all(map(shutil.which, ("unshare", "nsenter", "setpriv"))):
        pytest.skip("a small disk needs Linux's unshare, nsenter and setpriv")
    unshare, keep = ["unshare", "--mount"], "cat"
    if os.geteuid() == 0:
        # Root's PostgreSQL runs as nobody, who can reach the mounts of its own processes only.
        nobody = pwd.getpwnam("nobody")
        keep = f"setpriv --reuid={nobody.pw_uid} --regid={nobody.pw_gid} --clear-groups cat"
    else:
        unshare.append("--map-root-user")
    script = f'mount -t tmpfs -o size=80m small "$0" && exec {keep}'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        # Not under pytest's own folder, which is closed to nobody.
        tempfile.TemporaryDirectory(prefix="narrdb-disk-", dir="/tmp") as mount_point,
        subprocess.Popen([*unshare, "sh", "-c", script, mount_point], bufsize=0, **pipes) as keeper,
    ):
        with suppress(BrokenPipeError):
            keeper.stdin.write(b"\n")
        if not keeper.stdout.readline():
            pytest.skip(f"this account may not mount a small disk: {keeper.stderr.read()!r}")
        yield SmallDisk(keeper, mount_point)
