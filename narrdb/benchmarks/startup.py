"""The time of a whole `narrdb sql` command, against that of importing Django and psycopg."""

import subprocess
import sys
import time
from statistics import median

from analysis.errors import UserError

ROUNDS = 15
_BASELINE = ("-c", "import django.contrib.admin, psycopg")
_COMMANDS = {
    "sql": ("-m", "narrdb", "sql", "select 1"),
    # A query on a stage's results also imports the stages, to see whether its rows are stale.
    "sql_on_results": ("-m", "narrdb", "sql", "--allow-stale", "select 1 from quotations limit 1"),
}


def measure(rounds: int = ROUNDS) -> dict[str, float]:
    """Return each command's median time, and its ratio to the baseline's.

    The commands take turns, so that a busy moment slows them alike. An extra first round fills
    the caches.
    """
    if rounds < 1:
        raise UserError("--rounds takes a whole number above 0.")
    programs = {"baseline": _BASELINE, **_COMMANDS}
    timed = [{name: _seconds(one) for name, one in programs.items()} for _ in range(rounds + 1)]
    usual = {name: median(times[name] for times in timed[1:]) for name in programs}
    return {f"{name}_seconds": seconds for name, seconds in usual.items()} | {
        f"{name}_ratio": usual[name] / usual["baseline"] for name in _COMMANDS
    }


def _seconds(arguments: tuple[str, ...]) -> float:
    began = time.perf_counter()
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
    if ended.returncode:
        raise UserError(ended.stderr.decode(errors="replace").strip())
    return time.perf_counter() - began
