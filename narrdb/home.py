"""NARRDB_HOME: the folder that holds one installation's data and secrets."""

import os
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from analysis.errors import UserError

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def home_dir() -> Path:
    chosen = os.environ.get("NARRDB_HOME")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_data_path("narrdb")
    ).resolve()


def stored_secret(path: Path) -> str:
    """The random secret in `path`, which is created for its owner's eyes the first time."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things is not ours to close, and each secret is private anyway.
        if not any(path.parent.iterdir()):
            with suppress(PermissionError):
                path.parent.chmod(0o700)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # A link never replaces a file, so commands that race all read the winner's secret.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    _close_to_others(path)
    if not (secret := path.read_text().strip()):
        raise UserError(f"{path} is empty: put back a copy of it, or delete it for a new one.")
    return secret


def _close_to_others(path: Path) -> None:
    """A home that was copied or unpacked may have lost its modes."""
    found = path.stat()
    # Root may look after another user's home. Anyone else would be using a planted secret.
    if os.geteuid() not in (0, found.st_uid):
        raise UserError(f"{path} belongs to another user: run narrdb as that user.")
    if found.st_mode & _OTHERS:
        path.chmod(stat.S_IMODE(found.st_mode) & ~_OTHERS)
