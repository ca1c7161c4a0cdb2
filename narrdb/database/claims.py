"""Which commands are using the embedded server, told by a file lock that ends with its process."""

import fcntl
import os
from functools import cache
from pathlib import Path


def claim(home: Path) -> None:
    """Count this process among the server's users for as long as it lives."""
    fcntl.flock(_descriptor(home), fcntl.LOCK_SH)


def claim_alone(home: Path) -> bool:
    """Keep other commands waiting until this process ends; false if one is at work already."""
    try:
        fcntl.flock(_descriptor(home), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@cache
def _descriptor(home: Path) -> int:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(home / "commands.lock", os.O_RDWR | os.O_CREAT, 0o600)
