import pytest

from analysis.errors import UserError
from narrdb.benchmarks import startup


def test_the_commands_take_turns_and_the_first_round_is_left_out(monkeypatch):
    seconds = iter([9, 9, 9, 1, 2, 3, 5, 2, 3, 1, 7, 3])
    monkeypatch.setattr(startup, "_seconds", lambda arguments: next(seconds))

    metrics = startup.measure(rounds=3)

    assert (metrics["sql_ratio"], metrics["sql_on_results_ratio"]) == (2, 3)


def test_a_command_that_fails_is_not_timed(monkeypatch):
    monkeypatch.setattr(startup, "_BASELINE", ("-c", "raise SystemExit('It broke.')"))

    with pytest.raises(UserError, match="It broke"):
        startup.measure(rounds=1)
