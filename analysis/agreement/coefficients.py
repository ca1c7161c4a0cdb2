"""Agreement on nominal answers. A unit holds the answers of just those who labelled it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

Unit = Mapping[str, Hashable]


@dataclass(frozen=True)
class Coefficient:
    """`value` is None where it is undefined: no units, or one answer throughout."""

    value: float | None
    units: int
    unanimous: int


def krippendorff_alpha(units: Iterable[Unit]) -> Coefficient:
    """alpha = 1 - (n - 1) * sum_u((m_u^2 - sum_c m_uc^2) / (m_u - 1)) / (n^2 - sum_c n_c^2)

    Unit u has m_u answers, m_uc of them c; n and n_c are the same over all units. A unit with
    one answer has nothing to be compared with, and is left out.
    """
    tallies = [Counter(unit.values()) for unit in units if len(unit) > 1]
    pooled = Counter(answer for tally in tallies for answer in tally.elements())
    observed = sum(_unlike_pairs(tally) / (tally.total() - 1) for tally in tallies)
    expected = _unlike_pairs(pooled)
    value = 1 - (pooled.total() - 1) * observed / expected if expected else None
    return Coefficient(value, len(tallies), sum(len(tally) == 1 for tally in tallies))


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

    codes: dict[Hashable, int] = {}
    first, second = (
        [codes.setdefault(answer, len(codes)) for answer in side]
        for side in zip(*pairs, strict=True)
    )
    value = float(cohen_kappa_score(first, second)) if len(codes) > 1 else None
    return Coefficient(value, len(pairs), sum(one == other for one, other in pairs))


def _unlike_pairs(tally: Counter[Hashable]) -> int:
    return tally.total() ** 2 - sum(count**2 for count in tally.values())
