"""NARRDB_HOME: the folder that holds one installation's data and secrets."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def home_dir() -> Path:
    chosen = os.environ.get("NARRDB_HOME")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_data_path("narrdb")
    ).resolve()


def stored_secret(path: Path) -> str:
    """The random secret in `path`, which is created for its owner's eyes the first time."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # A link never replaces a file, so commands that race all read the winner's secret.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
