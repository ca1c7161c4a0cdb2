"""What another program needs in order to connect as the read-only role."""

import json
import shlex

from psycopg.conninfo import make_conninfo

from narrdb.sql.roles import READER
from narrdb.sql.sessions import login, session
from narrdb.tables.table import SCHEMA

_SHOWN = ("host", "port", "dbname", "user", "password", "sslmode")


def connection_details() -> dict[str, str]:
    """Tried first, so that what is printed works and reaches only the corpus."""
    with session(READER, {}):
        return {name: value for name, value in login(READER).items() if name in _SHOWN}


def conninfo(details: dict[str, str]) -> str:
    return make_conninfo("", **details)


def recipes(details: dict[str, str]) -> str:
    joined = conninfo(details)
    arguments = ", ".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in details.items()
    )
    attached = joined.replace("'", "''")
    return f"""# psql
psql {shlex.quote(joined)}

# R
corpus <- DBI::dbConnect(RPostgres::Postgres(), {arguments})

# DuckDB
ATTACH '{attached}' AS narrdb (TYPE postgres, SCHEMA '{SCHEMA}', READ_ONLY);"""
