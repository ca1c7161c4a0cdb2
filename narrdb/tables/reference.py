"""The reference in docs/tables.md. `python -m narrdb.tables.reference FILE` rewrites it."""

import os
import sys
from pathlib import Path

import django

_HEADING = "## Reference\n"


def with_reference(page: str) -> str:
    """The page with everything below its reference heading made afresh."""
    # The definitions read the models, which need Django to be set up first.
    from narrdb.tables.registry import TABLES

    lines = []
    for table in TABLES.values():
        key = ", ".join(f"`{name}`" for name in table.key)
        lines += ["", f"### {table.name}", "", f"{table.description} Sorted by {key}.", ""]
        lines += ["| column | type | meaning |", "| --- | --- | --- |"]
        for column in table.columns:
            sql_type = column.type.value + (", or null" if column.nullable else "")
            lines.append(f"| `{column.name}` | {sql_type} | {column.description} |")
    return page.partition(_HEADING)[0] + _HEADING + "\n".join(lines) + "\n"


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "narrdb.settings")
    django.setup()
    path = Path(sys.argv[1])
    path.write_text(with_reference(path.read_text("utf-8")), "utf-8")
