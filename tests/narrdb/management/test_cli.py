import re
from pathlib import Path

import pytest
from django.db import OperationalError

from analysis.errors import UserError
from narrdb.cli import own_commands
from narrdb.console import plain_failures

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("arguments", [["--help"], ["serve", "--help"], ["help", "ingest"]])
def test_help_needs_no_models_and_no_database(installation, arguments):
    result = installation.run(*arguments, PYTHONPROFILEIMPORTTIME="1")

    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("usage: narrdb")
    assert "--pythonpath" not in result.stdout
    assert "narrdb.cli" in imported
    assert not imported & {"torch", "spacy", "pandas", "sklearn", "scipy.special"}
    assert not installation.server.data.exists()


def test_every_command_has_a_summary():
    summaries = own_commands()

    assert {"serve", "worker", "db"} <= set(summaries)
    assert [name for name, summary in summaries.items() if not summary] == []


def test_a_mistyped_command_gets_a_suggestion(installation):
    result = installation.run("serv")

    assert result.returncode == 2
    assert result.stderr == "There is no command 'serv': try `narrdb serve`.\n"


@pytest.mark.parametrize(
    ("error", "sentence", "status"),
    [
        (UserError("a\x1b[2J.txt is empty."), r"a\x1b[2J.txt is empty.", 1),
        (PermissionError(13, "Permission denied", "out.csv"), "out.csv: Permission denied.", 1),
        (OperationalError("refused\n\tIs it on?"), "The database is not available: refused.", 1),
        (KeyboardInterrupt(), "Interrupted.", 130),
    ],
)
def test_a_failure_is_one_sentence(capsys, error, sentence, status):
    with pytest.raises(SystemExit) as stopped, plain_failures():
        raise error

    assert (capsys.readouterr().err, stopped.value.code) == (sentence + "\n", status)


def test_every_setting_is_documented():
    used = {
        name
        for package in ("narrdb", "annotations", "analysis")
        for source in (ROOT / package).rglob("*.py")
        for name in re.findall(r"\bNARRDB_[A-Z_]+", source.read_text())
    }
    manual = (ROOT / "docs" / "deployment.md").read_text()

    assert used == set(re.findall(r"^\| `(NARRDB_\w+)`", manual, re.MULTILINE))
