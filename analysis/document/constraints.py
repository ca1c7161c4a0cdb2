"""What people have said about a book, which the next rerun must respect."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from analysis.document.spans import Span


@dataclass(frozen=True)
class KnownCharacter:
    """A character whom a label names. Each comes out as one character, apart from the others.

    A merge is one known character with the names of both. A split is two known characters.
    """

    key: int
    name: str
    # Names and descriptions that people gave this character. They outrank `found_as`.
    aliases: tuple[str, ...] = ()
    # Those that the last run found for them, by which they keep their identity.
    found_as: tuple[str, ...] = ()
    gender: str | None = None
    is_narrator: bool = False
    found_narrating: bool = False  # by the last run, which `is_narrator` outranks
    in_cast: bool = False  # listed in an imported cast
    is_person: bool = True  # if not, it holds on to its names, and neither speaks nor is "he"


@dataclass(frozen=True)
class Constraints:
    known: tuple[KnownCharacter, ...] = ()
    # The key of each labelled turn's speaker, by the turn's index.
    speakers: Mapping[int, int] = field(default_factory=dict)
    has_no_narrator: bool = False  # the narration's "I" is nobody in the story
    # The key of whom each labelled mention means, or None for no character.
    referents: Mapping[Span, int | None] = field(default_factory=dict)
