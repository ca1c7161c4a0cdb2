"""PostgreSQL's programs: installing them, and running them as an account that they accept."""

import os
import pwd
import stat
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

from analysis.downloads import conda
from analysis.downloads.cache import build_once, cache_dir
from analysis.errors import UserError

# Where root keeps the programs when its own cache is closed to the account that runs them.
_SYSTEM_CACHE = Path("/var/cache/narrdb")
# On Linux a process reaches its working folder by this name even if the folders above are closed.
_WORKING_FOLDER = Path("/proc/self/cwd")


def server_account() -> pwd.struct_passwd | None:
    """The unprivileged account that stands in for root, which PostgreSQL refuses to run as."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def hand_over(path: Path) -> None:
    """Make a file or folder of the server's private to the account that runs the server."""
    if account := server_account():
        os.chown(path, account.pw_uid, account.pw_gid)
    path.chmod(0o700 if path.is_dir() else 0o600)


def installed(major: str) -> Path:
    """The folder of programs for a major version of PostgreSQL, with the newest pgvector for it."""
    cache = cache_dir()
    cache.mkdir(parents=True, exist_ok=True)
    if server_account() and not _open_to_all(cache):
        cache = _SYSTEM_CACHE
        if not cache.exists():
            cache.mkdir(parents=True, exist_ok=True)
            cache.chmod(0o755)
    prefix = cache / f"postgresql-{major}"

    def install(folder: Path) -> None:
        folder.chmod(0o755)
        conda.install([f"postgresql={major}", "pgvector"], folder, final_folder=prefix)

    return build_once(prefix, install) / "bin"


def run(program: Path, *arguments: str, data: Path, log: IO[bytes], secret: str = "") -> bool:
    """Run a program on the data folder, with `secret` as its input; true on success."""
    identity: dict[str, Any] = {}
    location = data
    if account := server_account():
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        if _WORKING_FOLDER.exists():
            location = _WORKING_FOLDER
        elif not _open_to_all(data.parent):
            raise UserError("On this system, run narrdb as an ordinary user rather than as root.")
    # A file rather than a pipe, since another account can reopen it as /dev/stdin.
    with tempfile.TemporaryFile("w+", dir=data.parent) as given:
        given.write(secret)
        given.seek(0)
        if account:
            os.fchown(given.fileno(), account.pw_uid, account.pw_gid)
        finished = subprocess.run(
            [program, *arguments],
            cwd=data,
            # The user's own PG* variables and locale are meant for other servers.
            env={"PATH": os.defpath, "LC_ALL": "C", "PGDATA": str(location)},
            stdin=given,
            stdout=log,
            stderr=log,
            # Ctrl-C in one terminal must not stop a server that other commands share.
            start_new_session=True,
            check=False,
            **identity,
        )
    return finished.returncode == 0


def _open_to_all(folder: Path) -> bool:
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))
