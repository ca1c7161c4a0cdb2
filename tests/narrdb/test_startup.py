import re
import shlex
import subprocess

import pytest

from analysis.errors import UserError
from narrdb.database import binaries
from narrdb.database.connection import database_settings
from narrdb.database.embedded import MAJOR_VERSION
from tests.installations import Installation


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    """A server that stands for the user's own."""
    other = Installation(tmp_path_factory.mktemp("external"))
    other.server.start()
    other.sql("CREATE ROLE scholar LOGIN PASSWORD 'hush'")
    other.sql("CREATE DATABASE novels OWNER scholar")
    yield other
    other.close()


def refusal(installation, url):
    result = installation.run("shell", "--command=pass", DATABASE_URL=url)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "hush" not in result.stderr
    return result.stderr


def test_commands_that_race_on_a_new_home_migrate_once(installation):
    commands = [installation.start("db", "start") for _ in range(2)]
    errors = "".join(command.communicate()[1] for command in commands)

    assert [command.returncode for command in commands] == [0, 0]
    assert errors.count("Setting up the database.") == 1
    assert installation.sql("SELECT count(*) FROM corpus.books") == [(0,)]
    assert installation.run("db", "start").stderr == ""
    assert "is stopped" in installation.run("db", "stop").stdout
    assert installation.server.process() is None


def test_a_query_on_no_results_imports_no_stage_and_no_migration(installation, external):
    external.sql("CREATE DATABASE prepared")
    url = external.url(name="prepared")
    installation.run("sql", "select 1", DATABASE_URL=url)

    result = installation.run("sql", "select 1 as one", DATABASE_URL=url, PYTHONVERBOSE="1")

    imported = set(re.findall(r"^import '([\w.]+)'", result.stderr, re.MULTILINE))
    assert result.stdout == '{"one": 1}\n'
    assert "narrdb.management.commands.sql" in imported
    assert not imported & {
        *("narrdb.pipeline.plan", "narrdb.urls", "annotations.migrations.0002_tables"),
        *("rest_framework.serializers", "chardet", "lxml", "rapidfuzz", "onnxruntime", "spacy"),
    }


def test_a_url_of_another_kind_is_refused(installation):
    assert "must name a PostgreSQL database" in refusal(installation, "mysql://me:hush@localhost/x")


@pytest.mark.parametrize("url", ["sqlite:///novels.db", "novels"])
def test_so_is_one_that_names_no_server(monkeypatch, tmp_path, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(UserError, match="must name a PostgreSQL database"):
        database_settings(tmp_path)


def test_a_server_that_is_not_running_is_reported(installation):
    url = installation.url(password="hush")

    assert "database is not available" in refusal(installation, url)


def test_a_server_without_pgvector_is_reported(installation, external):
    url = external.url() + "?options=-cextension_control_path%3D/nowhere"

    assert "does not have the pgvector extension" in refusal(installation, url)


def test_an_ordinary_role_needs_pgvector_enabled_and_for_sql_the_roles_made(installation, external):
    url = external.url(user="scholar", password="hush", name="novels")
    assert "CREATE EXTENSION vector" in refusal(installation, url)

    external.sql("CREATE EXTENSION vector", name="novels")

    query = "SELECT current_user AS role, count(*) FROM books"

    off = installation.run("sql", query, DATABASE_URL=url)
    assert (off.returncode, off.stdout) == (1, "")
    reason, statements = off.stderr.split("\n\n")
    assert "SQL is off" in reason
    assert external.sql("SELECT count(*) FROM corpus.books", name="novels") == [(0,)]

    external.sql(statements, name="novels")

    on = installation.run("sql", query, DATABASE_URL=url)
    assert on.stdout == '{"role": "narrdb_novels_console", "count": 0}\n'
    recipes = installation.run("db", "reader", DATABASE_URL=url).stdout
    _, conninfo = shlex.split(recipes.splitlines()[1])
    assert conninfo.partition("password=")[2] not in statements
    psql = binaries.installed(MAJOR_VERSION) / "psql"
    shown = subprocess.check_output([psql, conninfo, "-XAtc", query], text=True)
    assert shown == "narrdb_novels_reader|0\n"
    assert not installation.server.data.exists()
