"""Report all the bad rows of a file together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from analysis.errors import UserError

# Enough to show a pattern, and few enough to read.
_MOST_SHOWN = 10


class OnLine(Protocol):
    @property
    def line(self) -> int: ...


class Problems:
    def __init__(self) -> None:
        self._by_line: dict[int, str] = {}

    @contextmanager
    def of(self, row: OnLine) -> Iterator[None]:
        """Note what is wrong with this row, and carry on."""
        try:
            yield
        except UserError as error:
            self._by_line[row.line] = str(error)

    def raise_if_any(self) -> None:
        if not self._by_line:
            return
        found = [f"Line {line}: {problem}" for line, problem in sorted(self._by_line.items())]
        if len(found) > _MOST_SHOWN:
            found[_MOST_SHOWN:] = [f"{len(found)} rows are wrong in all."]
        raise UserError(" ".join(["Nothing was imported.", *found]))
