"""The download cache, in which an entry is either whole or absent."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from analysis.errors import UserError


def cache_dir() -> Path:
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


def _build_atomically(target: Path, build: Callable[[Path], None]) -> None:
    partial = target.with_name(f".{target.name}.partial")
    # A process that was killed outright had no chance to tidy up.
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        build(partial)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
