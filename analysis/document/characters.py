"""A book's characters, and the mentions that name them outright."""

from dataclasses import dataclass

from analysis.document.names import fold
from analysis.document.words import Ints


@dataclass(frozen=True)
class Character:
    name: str  # unique in the cast, whatever the letter case
    found_as: tuple[str, ...] = ()  # all that the text calls them, the commonest first
    gender: str = "unknown"  # the model's own, even where a label says otherwise
    gender_confidence: float = 0.0
    # The chance that the text calls them "she" rather than "he"; a label makes it 0 or 1.
    femaleness: float = 0.5
    is_named: bool = True  # False for one known only by a description, such as "the landlady"
    is_role: bool = False  # known only by a description, but one that few people fit
    is_narrator: bool = False
    in_cast: bool = False
    is_person: bool = True
    type: str = "PER"  # the model's own
    is_in_reserve: bool = False  # a description that speaks nothing, but is a likely runner-up
    is_narrators_own: bool = False  # known as "my" somebody, which means one person throughout
    key: int | None = None  # of the known character that this is

    @property
    def is_passing(self) -> bool:
        """Whether their description fits somebody else in the next scene, as "the girl" may."""
        is_fixed = self.is_named or self.is_role or self.is_narrator or self.key is not None
        return not is_fixed and not self.is_narrators_own

    @property
    def aliases(self) -> tuple[str, ...]:
        return tuple(alias for alias in self.found_as if fold(alias) != fold(self.name))


@dataclass(frozen=True)
class Cast:
    characters: tuple[Character, ...]
    # For each mention, the index of the character whose name or description it is, or -1.
    # The narration's "I" belongs to the narrator. No other pronoun has an owner here.
    owners: Ints
