import pytest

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


@pytest.mark.parametrize("url", ["sqlite:///novels.db", "mysql://me:hush@localhost/x", "novels"])
def test_a_url_of_another_kind_is_refused(installation, url):
    assert "must name a PostgreSQL database" in refusal(installation, url)


def test_a_server_that_is_not_running_is_reported(installation):
    url = installation.url(password="hush")

    assert "database is not available" in refusal(installation, url)


def test_a_server_without_pgvector_is_reported(installation, external):
    url = external.url() + "?options=-cextension_control_path%3D/nowhere"

    assert "does not have the pgvector extension" in refusal(installation, url)


def test_an_ordinary_role_works_once_pgvector_is_enabled_for_it(installation, external):
    url = external.url(user="scholar", password="hush", name="novels")
    assert "CREATE EXTENSION vector" in refusal(installation, url)

    external.sql("CREATE EXTENSION vector", name="novels")

    assert installation.run("shell", "--command=pass", DATABASE_URL=url).returncode == 0
    assert external.sql("SELECT count(*) FROM corpus.books", name="novels") == [(0,)]
    assert not installation.server.data.exists()
