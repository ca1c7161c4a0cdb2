"""A label in terms that hold in any database: characters and people go by name."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from analysis.spans import Span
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
