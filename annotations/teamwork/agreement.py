"""How far a book's annotators agree with each other and, apart from that, with its curators."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.agreement.coefficients import Coefficient, cohen_kappas, krippendorff_alpha
from annotations.teamwork.ballots import Ballot


@dataclass(frozen=True)
class Agreement:
    alpha: Coefficient
    kappas: dict[tuple[str, str], Coefficient]
    # For each annotator: how many of their answers a curator shares, of how many decided.
    upheld: dict[str, tuple[int, int]]


def agreement(ballots: Sequence[Ballot]) -> Agreement:
    units = [{vote.user.username: one.answer(vote) for vote in one.votes} for one in ballots]
    matches = defaultdict(list)
    for ballot, unit in zip(ballots, units, strict=True):
        if decision := ballot.decision:
            for name, answer in unit.items():
                matches[name].append(answer == ballot.answer(decision))
    upheld = {name: (sum(matches[name]), len(matches[name])) for name in sorted(matches)}
    return Agreement(krippendorff_alpha(units), cohen_kappas(units), upheld)
