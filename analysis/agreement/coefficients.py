"""Agreement on nominal answers. A unit holds the answers of just those who labelled it.

Units come in reading order, since the intervals allow for runs of disagreement.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis.agreement.intervals import agreement_interval
from analysis.document.arrays import Doubles

Unit = Mapping[str, Hashable]


@dataclass(frozen=True)
class Coefficient:
    """`value` is None where it is undefined: no units, or one answer throughout."""

    value: float | None
    units: int
    unanimous: int
    low: float | None = None  # of the 95% interval
    high: float | None = None


def krippendorff_alpha(units: Iterable[Unit]) -> Coefficient:
    """alpha = 1 - (n - 1) * sum_u((m_u^2 - sum_c m_uc^2) / (m_u - 1)) / (n^2 - sum_c n_c^2)

    Unit u has m_u answers, m_uc of them c; n and n_c are the same over all units. A unit with
    one answer has nothing to be compared with, and is left out.
    """
    tallies = _tallies([unit.values() for unit in units if len(unit) > 1])
    if tallies.shape[1] < 2:
        return Coefficient(None, len(tallies), len(tallies))
    sizes, pooled = tallies.sum(axis=1), tallies.sum(axis=0)
    observed = (sizes**2 - (tallies**2).sum(axis=1)) / (sizes - 1)
    value = 1 - (pooled.sum() - 1) * observed.sum() / (pooled.sum() ** 2 - pooled @ pooled)
    return _with_interval(float(value), observed / sizes, tallies, tallies)


def cohen_kappas(units: Iterable[Unit]) -> dict[tuple[str, str], Coefficient]:
    """For each two people, over the units that both labelled, if there are any."""
    shared = defaultdict(list)
    for unit in units:
        for one, other in combinations(sorted(unit), 2):
            shared[one, other].append((unit[one], unit[other]))
    return {pair: _kappa(shared[pair]) for pair in sorted(shared)}


def _kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> Coefficient:
    # Importing it takes a second, which every command would otherwise pay.
    from sklearn.metrics import cohen_kappa_score

    tallies = _tallies([[answer] for pair in pairs for answer in pair])
    if tallies.shape[1] < 2:
        return Coefficient(None, len(pairs), len(pairs))
    first, second = tallies[::2], tallies[1::2]
    value = cohen_kappa_score(first.argmax(axis=1), second.argmax(axis=1))
    return _with_interval(float(value), 1 - (first * second).sum(axis=1), first, second)


def _tallies(units: Sequence[Collection[Hashable]]) -> Doubles:
    """Units x categories: how often each answer was given."""
    answers = dict.fromkeys(answer for unit in units for answer in unit)
    columns = {answer: column for column, answer in enumerate(answers)}
    tallies = np.zeros((len(units), len(columns)))
    for row, unit in enumerate(units):
        for answer in unit:
            tallies[row, columns[answer]] += 1
    return tallies


def _with_interval(
    value: float, disagreement: Doubles, first: Doubles, second: Doubles
) -> Coefficient:
    low, high = agreement_interval(disagreement, first, second)
    unanimous = int((disagreement == 0).sum())
    return Coefficient(value, len(disagreement), unanimous, min(low, value), max(high, value))
