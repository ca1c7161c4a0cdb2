"""A label in terms that hold in any database: characters and people go by name."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from analysis.document.spans import Span
from annotations.models import Entity


@dataclass(frozen=True, order=True)
class Identity:
    """A character of the book that the labels come from. Its id there tells namesakes apart."""

    key: int
    first_name: str
    name: str

    @classmethod
    def of(cls, entity: Entity) -> "Identity":
        return cls(entity.pk, entity.original_name, entity.name)


@dataclass(frozen=True)
class Statement:
    line: int
    """Where its source has it, for messages."""
    kind: str
    value: str = ""
    character: str = ""
    span: Span | None = None
    stretches: tuple[Span, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    identities: dict[str, Identity] = field(default_factory=dict)
    """Just whom "value", "character" and a sample's "guess" stand for, where that is known."""
    author: str = ""
    """Empty for whoever imports it. `role` defaults to the author's, and `created` to now."""
    role: str = ""
    created: datetime | None = None
    is_blind: bool = False
    """Whether it is still hidden; `made_blind` stays true after its assignment is closed."""
    made_blind: bool = False
    is_replaced: bool = False


def replaced_blind_answers(
    past: Sequence[Statement], standing: Sequence[Statement]
) -> list[Statement]:
    """Return each author's last blind answer wherever they gave another after the closing.

    Agreement counts these. Without them it would lose just the turns on which people disagreed.
    """

    def about(said: Statement) -> Hashable:
        return said.author, said.kind, said.span, said.character

    answered_again = {about(said) for said in standing if not said.made_blind}
    last = {about(said): said for said in past if said.made_blind and not said.is_blind}
    return [replace(said, is_replaced=True) for key, said in last.items() if key in answered_again]
