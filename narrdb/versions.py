"""The software that a result was made with."""

import platform
from importlib.metadata import version

from django.db import connection

_PACKAGES = ("narrdb", "numpy", "scipy", "scikit-learn", "spacy", "torch", "onnxruntime")


def versions() -> dict[str, str]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_version'), extversion FROM pg_extension"
            " WHERE extname = 'vector'"
        )
        postgresql, pgvector = cursor.fetchone()
    servers = {"python": platform.python_version(), "postgresql": postgresql, "pgvector": pgvector}
    return {name: version(name) for name in _PACKAGES} | servers
