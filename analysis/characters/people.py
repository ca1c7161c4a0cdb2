"""A character in the making: the appellations so far taken to mean one person."""

from dataclasses import dataclass, field

from analysis.characters.appellations import Appellation, Kind
from analysis.characters.constraints import KnownCharacter
from analysis.characters.pronouns import femaleness

# Beyond this chance a gender is sure enough to keep two names apart.
_SURE = 0.85


@dataclass(eq=False)
class Person:
    appellations: list[Appellation] = field(default_factory=list)
    givens: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)
    known: KnownCharacter | None = None

    def __len__(self) -> int:
        return sum(map(len, self.appellations))

    def __bool__(self) -> bool:
        return True

    @property
    def mentions(self) -> list[int]:
        return sorted(mention for each in self.appellations for mention in each.mentions)

    @property
    def titles(self) -> set[str]:
        return {each.name.title for each in self.appellations} - {""}

    @property
    def narrated(self) -> int:
        return sum(each.narrated for each in self.appellations)

    @property
    def tagged(self) -> int:
        return sum(each.tagged for each in self.appellations)

    @property
    def femaleness(self) -> float:
        female = sum(each.female for each in self.appellations)
        return femaleness(female, sum(each.male for each in self.appellations))

    @property
    def is_female(self) -> bool:
        return self.femaleness > _SURE

    @property
    def is_male(self) -> bool:
        return self.femaleness < 1 - _SURE

    def has(self, kind: Kind) -> bool:
        return any(each.kind is kind for each in self.appellations)

    def differs_in_gender(self, other: "Person") -> bool:
        return (self.is_female and other.is_male) or (self.is_male and other.is_female)

    def absorb(self, other: "Person") -> None:
        """Take over the other's appellations, which leaves the other empty."""
        self.appellations += other.appellations
        self.givens |= other.givens
        self.surnames |= other.surnames
        other.appellations, other.givens, other.surnames = [], set(), set()


def remaining(people: list[Person]) -> list[Person]:
    """Those whom nobody has absorbed, the most mentioned first."""
    return sorted((person for person in people if person.appellations), key=len, reverse=True)
