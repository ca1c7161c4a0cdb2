import shlex
import subprocess

from narrdb.database import binaries
from narrdb.database.embedded import MAJOR_VERSION


def test_sql_is_off_until_an_administrator_has_made_the_roles(installation):
    installation.server.start()
    installation.sql("CREATE ROLE scholar LOGIN PASSWORD 'hush'")
    installation.sql("CREATE DATABASE novels OWNER scholar")
    installation.sql("CREATE EXTENSION vector", name="novels")
    url = installation.url(user="scholar", password="hush", name="novels")
    query = "SELECT current_user AS role, count(*) FROM books"

    off = installation.run("sql", query, DATABASE_URL=url)
    assert (off.returncode, off.stdout) == (1, "")
    reason, statements = off.stderr.split("\n\n")
    assert "SQL is off" in reason

    installation.sql(statements, name="novels")

    on = installation.run("sql", query, DATABASE_URL=url)
    assert on.stdout == '{"role": "narrdb_novels_console", "count": 0}\n'
    recipes = installation.run("db", "reader", DATABASE_URL=url).stdout
    _, conninfo = shlex.split(recipes.splitlines()[1])
    assert conninfo.partition("password=")[2] not in statements
    psql = binaries.installed(MAJOR_VERSION) / "psql"
    shown = subprocess.check_output([psql, conninfo, "-XAtc", query], text=True)
    assert shown == "narrdb_novels_reader|0\n"
