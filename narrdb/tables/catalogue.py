"""Every public table, by name."""

from django.utils.module_loading import import_string

from analysis.errors import UserError
from narrdb import features
from narrdb.tables.table import Table

TABLES: dict[str, Table] = {table.name: table for table in map(import_string, features.TABLES)}


def find_table(name: str) -> Table:
    if name not in TABLES:
        raise UserError(f"There is no table {name!r}; choose from {', '.join(TABLES)}.")
    return TABLES[name]
