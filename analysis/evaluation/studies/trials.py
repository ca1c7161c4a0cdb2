"""Run a test on many corpora, and count how often it is right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.evaluation.studies.corpora import Source

Verdicts = Iterable[bool | np.bool_ | None]  # None where the result was withheld


@dataclass(frozen=True)
class Setting:
    """What one trial is to build, and with what."""

    source: Source
    size: int  # as a rule, the authors on each side
    effect: float  # 0 for none, or 1 for one standard deviation
    random: np.random.Generator


class Outcome(NamedTuple):
    """What one trial gave. It may hold several tests, as of each axis."""

    rejected: Verdicts = ()
    covered: Verdicts = ()  # whether each interval or band held the truth


@dataclass(frozen=True)
class Check:
    study: str
    test: str
    """What is tested; and if the effect is not a difference of one deviation, what it is."""
    trial: Callable[[Setting], Outcome]
    sizes: Sequence[int] = (3, 20)
    """With no effect, each is tried. The power is measured at the last."""
    unit: str = "authors a side"
    power: float | None = 0.8
    """What it should reach; None if there is no effect to plant."""
    cost: int = 1
    """Of a trial, against a quick one. CI repeats it so many times less."""


def measure(check: Check, source: Source, trials: int, seed: int = 0) -> list[dict[str, object]]:
    """Return a row for each size: its false positives and coverage, and for the last its power."""
    random = np.random.default_rng(seed)
    rows: list[dict[str, object]] = []
    for size in check.sizes:
        null = [check.trial(Setting(source, size, 0, random)) for _ in range(trials)]
        planted = [
            check.trial(Setting(source, size, 1, random))
            for _ in range(trials if check.power and size == check.sizes[-1] else 0)
        ]
        rows.append(
            {
                "study": check.study,
                "test": check.test,
                "size": f"{size} {check.unit}",
                "trials": trials,
                "false_positives": _share(one.rejected for one in null),
                "coverage": _share(one.covered for one in (*null, *planted)),
                "power": _share(one.rejected for one in planted),
            }
        )
    return rows


def _share(trials: Iterable[Verdicts]) -> float | None:
    given = [bool(verdict) for verdicts in trials for verdict in verdicts if verdict is not None]
    return float(np.mean(given)) if given else None
