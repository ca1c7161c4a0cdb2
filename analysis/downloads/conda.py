"""Packages from conda-forge, with no conda installed.

py-rattler runs in a child process: its event loop would clash with a notebook's, and its threads
would not survive the fork of a worker.
"""

import asyncio
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from analysis.downloads.cache import download_failure

CHANNEL = "conda-forge"

logger = logging.getLogger(__name__)


def install(specs: Sequence[str], folder: Path, *, final_folder: Path) -> None:
    """Install packages and their dependencies in `folder`, to run once moved to `final_folder`."""
    _fetch(specs, folder, prefix=str(final_folder))


def unpack(spec: str, folder: Path) -> None:
    """Unpack the newest platform-independent package that matches, without its dependencies."""
    _fetch([spec], folder, prefix=None)


def _fetch(specs: Sequence[str], folder: Path, *, prefix: str | None) -> None:
    wanted = " and ".join(specs)
    logger.info("Downloading %s from %s (first use only).", wanted, CHANNEL)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".download") as scratch:
        job = {"channel": CHANNEL, "specs": list(specs), "prefix": prefix}
        job |= {"folder": str(folder), "scratch": scratch}
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, json.dumps(job)],
            capture_output=True,
            text=True,
            check=False,
            # Another account may have to run what root installs.
            umask=0o022,
        )
    if child.returncode:
        raise download_failure(wanted, CHANNEL, child.stderr)


async def _download(
    channel: str, specs: list[str], folder: str, prefix: str | None, scratch: str
) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    gateway = rattler.Gateway(cache_dir=Path(scratch, "index"))
    if prefix is None:
        found = await gateway.query([channel], ["noarch"], specs, recursive=False)
        records = [record for source in found for record in source]
        if not records:
            raise LookupError("there is no such package")
        newest = max(records, key=lambda record: (record.version, record.build_number))
        await download_and_extract(rattler.Client(), newest.url, Path(folder), newest.sha256)
        return
    records = await rattler.solve(
        [channel], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(
        records,
        folder,
        cache_dir=Path(scratch, "packages"),
        alternative_target_prefix=prefix,
        execute_link_scripts=False,
        show_progress=False,
    )


def _main(job: str) -> None:
    status = 0
    try:
        asyncio.run(_download(**json.loads(job)))
    except Exception as error:  # noqa: BLE001 (rattler's errors share no base class)
        print(error, file=sys.stderr, flush=True)
        status = 1
    # rattler's threads can crash an interpreter that is shutting down around them.
    os._exit(status)


if __name__ == "__main__":
    _main(sys.argv[1])
