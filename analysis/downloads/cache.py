"""The download cache, in which an entry is either whole or absent."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from analysis.errors import UserError


def cache_dir() -> Path:
    """The folder in NARRDB_CACHE, or else the platform's own for caches."""
    chosen = os.environ.get("NARRDB_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("narrdb")


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`; the first time, `build` fills an empty folder that becomes it."""
    return build_once(cache_dir() / name, build)


def build_once(target: Path, build: Callable[[Path], None]) -> Path:
    """The folder `target`, which one process builds while any others wait for it."""
    if target.exists():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{target.name}.lock")):
            if not target.exists():
                _build_atomically(target, build)
    except OSError as error:
        reason = error.strerror or str(error).partition("\n")[0]
        raise UserError(f"Could not create {target}: {reason.rstrip('.')}.") from error
    return target


def download_failure(what: str, source: str, reason: str) -> UserError:
    """An error that says why a download failed, and what to do about it."""
    # Libraries report a full disk in many ways, but all quote the system's words for it.
    if any(os.strerror(code) in reason for code in (errno.ENOSPC, errno.EDQUOT)):
        reason, advice = "the disk is full", "free some space, or set NARRDB_CACHE,"
    else:
        reason = reason.strip().partition("\n")[0].rstrip(".:") or "interrupted"
        advice = "check the network connection"
    return UserError(f"Could not download {what} from {source} ({reason}): {advice} and try again.")


def _build_atomically(target: Path, build: Callable[[Path], None]) -> None:
    partial = target.with_name(f".{target.name}.partial")
    # A process that was killed outright had no chance to tidy up.
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        build(partial)
        _write_out(partial)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _write_out(folder: Path) -> None:
    """Otherwise a power cut could leave the finished name over empty files."""
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                os.fsync(file.fileno())
