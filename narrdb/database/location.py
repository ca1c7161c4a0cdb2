"""Which database narrdb uses: the one in DATABASE_URL, else the embedded server."""

import os
from pathlib import Path
from typing import Any

import dj_database_url

from analysis.errors import UserError
from narrdb.database.embedded import EmbeddedServer

# Long enough for a distant server, short enough that a wrong address does not look like a hang.
_CONNECT_SECONDS = 10
# Connections are reused, since each new one costs a password exchange and a process.
_CONNECTION_LIFE_SECONDS = 600


def database_url() -> str:
    return os.environ.get("DATABASE_URL", "").strip()


def database_settings(home: Path) -> dict[str, Any]:
    url = database_url()
    database = _parse(url) if url else EmbeddedServer(home).django_settings()
    options = {"connect_timeout": _CONNECT_SECONDS, **database.get("OPTIONS", {})}
    return database | {
        "CONN_MAX_AGE": _CONNECTION_LIFE_SECONDS,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": options | {"application_name": "narrdb"},
    }


def _parse(url: str) -> dict[str, Any]:
    try:
        database = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql" or not database.get("NAME"):
        # The value is not repeated, because it may hold a password.
        raise UserError(
            "DATABASE_URL must name a PostgreSQL database, as in postgresql://USER:PASSWORD@HOST/"
            "NAME, with any punctuation in the password percent-encoded."
        )
    return database
