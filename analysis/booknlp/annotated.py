"""What the files are written from."""

from dataclasses import dataclass

from analysis.document.spans import Span
from analysis.document.words import Words

NARRATOR = 0  # BookNLP's id for the narration's "I"


@dataclass(frozen=True)
class Reference:
    """A mention. `entity` is None where nobody knows whom it means."""

    span: Span
    form: str
    type: str
    entity: int | None
    attributes: tuple[tuple[str, int], ...] = ()
    """The role and the offset of each word attached to it."""


@dataclass(frozen=True)
class Utterance:
    span: Span
    speaker: int | None


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    gender: str
    gender_confidence: float


@dataclass(frozen=True)
class Annotated:
    """Mentions and quotations are in reading order."""

    words: Words
    events: frozenset[int]  # words
    mentions: list[Reference]
    quotations: list[Utterance]
    people: list[Person]
