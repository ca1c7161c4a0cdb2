"""Whose word counts when several people label one thing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotations.models import Label, Source


@dataclass(frozen=True)
class Verdict:
    """The label whose value is in force, or None where the model's value stands."""

    label: Label | None = None
    disputed: bool = False

    @property
    def source(self) -> str:
        return self.label.role if self.label else Source.MODEL


def decide(labels: Sequence[Label]) -> Verdict:
    """The latest curator's value, else the annotators' majority; a tie is disputed.

    `labels` are about one thing, oldest first. Each person has one vote: their last.
    """
    votes = sorted({label.user_id: label for label in labels}.values(), key=lambda vote: vote.pk)
    if not votes:
        return Verdict()
    if curated := [vote for vote in votes if vote.role == Source.CURATOR]:
        return Verdict(curated[-1])
    (leader, most), *others = Counter(map(_answer, votes)).most_common()
    if others and others[0][1] == most:
        return Verdict(disputed=True)
    return Verdict(next(vote for vote in reversed(votes) if _answer(vote) == leader))


def _answer(label: Label) -> int | str:
    return label.value_entity_id or label.value
