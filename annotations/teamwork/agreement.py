"""How far a book's annotators agree with each other and, apart from that, with its curators."""

from collections import defaultdict
from dataclasses import dataclass

from analysis.agreement.coefficients import Coefficient, cohen_kappas, krippendorff_alpha
from annotations.models import Book
from annotations.models.labels import LabelQuerySet
from annotations.teamwork.ballots import ballots, blind_ballots


@dataclass(frozen=True)
class Agreement:
    alpha: Coefficient
    kappas: dict[tuple[str, str], Coefficient]
    # For each annotator: how many of their answers a curator shares, of how many decided.
    upheld: dict[str, tuple[int, int]]
    only_blind: bool
    has_blind: bool
    undecided: int  # disagreements, blind or not, that wait for a curator


def agreement(book: Book, kind: str, labels: LabelQuerySet, chosen: str = "") -> Agreement:
    """Of blind labels alone wherever there are any, unless `chosen` is "all" or "blind"."""
    every, blind = ballots(book, kind, labels), blind_ballots(book, kind, labels)
    has_blind = any(one.votes for one in blind)
    only_blind = chosen == "blind" or (has_blind and chosen != "all")
    used = sorted(blind if only_blind else every, key=lambda ballot: ballot.place)
    units = [{vote.user.username: one.answer(vote) for vote in one.votes} for one in used]
    matches = defaultdict(list)
    for ballot, unit in zip(used, units, strict=True):
        if decision := ballot.decision:
            for name, answer in unit.items():
                matches[name].append(answer == ballot.answer(decision))
    upheld = {name: (sum(matches[name]), len(matches[name])) for name in sorted(matches)}
    undecided = sum(one.is_open for one in every)
    return Agreement(
        krippendorff_alpha(units), cohen_kappas(units), upheld, only_blind, has_blind, undecided
    )
