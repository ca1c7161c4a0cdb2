"""What a study yields: a summary, named tables, charts that are drawn from them, and notes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from narrdb.tables.definitions import Type

if TYPE_CHECKING:
    import altair as alt

_DIGITS = 6  # significant: more than half-precision vectors hold
_NAMED = 5  # of the things that a note is about


@dataclass(frozen=True)
class Sheet:
    name: str
    caption: str
    rows: list[dict[str, Any]]

    @property
    def types(self) -> dict[str, Type]:
        return {name: _type({type(row[name]) for row in self.rows}) for name in self.rows[0]}

    def distinct(self, column: str) -> list[Any]:
        """In the order of the rows."""
        return list(dict.fromkeys(row[column] for row in self.rows))


@dataclass
class Findings:
    summary: list[str] = field(default_factory=list)
    tables: list[Sheet] = field(default_factory=list)
    charts: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)  # the notes that may explain a failure

    def table(self, name: str, caption: str, rows: Iterable[Mapping[str, Any]]) -> Sheet:
        """All rows have the same columns. A table with none is not kept."""
        sheet = Sheet(name, caption, [{k: _plain(v) for k, v in row.items()} for row in rows])
        if sheet.rows:
            self.tables.append(sheet)
        return sheet

    def chart(self, name: str, caption: str, chart: "alt.TopLevelMixin") -> None:
        self.charts.append((name, caption, chart.to_dict()))

    def say(self, sentence: str) -> None:
        """Add to the few plain sentences that open the study."""
        if sentence:
            self.summary.append(sentence)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def left_out(self, reason: str, names: Sequence[object]) -> None:
        """`reason` completes "Left out, ..."."""
        if names:
            more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
            sentence = f"Left out, {reason}: {'; '.join(map(str, names[:_NAMED]))}{more}."
            self.note(sentence)
            self.omissions.append(sentence)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else None
    return value


def _type(seen: set[type]) -> Type:
    for python, kind in ((str, Type.TEXT), (float, Type.NUMBER), (int, Type.BIGINT)):
        if python in seen:
            return kind
    return Type.BOOLEAN if bool in seen else Type.NUMBER
