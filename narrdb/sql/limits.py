"""How long a query may run, and how much it may return."""

import os
from dataclasses import dataclass

from analysis.errors import UserError

# PostgreSQL counts a timeout in milliseconds, in 32 bits.
_LONGEST_SECONDS = 2_000_000
_MOST = 10**12


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    # A result is held in memory whole, so that it can say at its start whether it was cut.
    rows: int = 100_000
    megabytes: float = 50

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= _LONGEST_SECONDS:
            raise UserError(f"The time limit must be above 0 and at most {_LONGEST_SECONDS:,} s.")
        if not (0 < self.rows <= _MOST and 0 < self.megabytes <= _MOST):
            raise UserError(f"The row and size limits must be above 0 and at most {_MOST:,}.")

    @property
    def bytes(self) -> int:
        return round(self.megabytes * 1_000_000)


def configured() -> Limits:
    try:
        return Limits(
            float(os.environ.get("NARRDB_SQL_SECONDS") or Limits.seconds),
            int(os.environ.get("NARRDB_SQL_ROWS") or Limits.rows),
            float(os.environ.get("NARRDB_SQL_MEGABYTES") or Limits.megabytes),
        )
    except ValueError:
        raise UserError(
            "NARRDB_SQL_SECONDS and NARRDB_SQL_MEGABYTES take a number, "
            "and NARRDB_SQL_ROWS a whole number."
        ) from None
