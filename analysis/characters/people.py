"""A character in the making: the appellations so far taken to mean one person."""

from collections import Counter
from dataclasses import dataclass, field

from analysis.characters.appellations import Appellation, Kind
from analysis.characters.pronouns import femaleness
from analysis.document.characters import KnownCharacter

# Beyond this chance a gender is sure enough to keep two names apart.
_SURE = 0.85
# A word that is in fewer than one in so many of a person's names may be a namesake's or a slip.
_STRAY = 25
_TAGS_OF_A_NAME = 5


@dataclass(eq=False)
class Person:
    appellations: list[Appellation] = field(default_factory=list)
    # How many mentions use each.
    givens: Counter[str] = field(default_factory=Counter)
    surnames: Counter[str] = field(default_factory=Counter)
    known: KnownCharacter | None = None
    # The weight of "madam", "sir" and the like, said to them.
    called_female: float = 0
    called_male: float = 0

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
    def usual_titles(self) -> set[str]:
        """Without the strays. A woman's "Miss" or "Mrs." tells much, however rare it is."""
        uses: Counter[str] = Counter()
        for each in self.appellations:
            uses[each.name.title] += len(each)
        least = uses.total() / _STRAY
        return {title for title, n in uses.items() if n >= least or title in ("miss", "mrs")} - {""}

    @property
    def has_given_name(self) -> bool:
        return self._is_usual(self.givens)

    @property
    def has_surname(self) -> bool:
        return self._is_usual(self.surnames)

    def _is_usual(self, uses: Counter[str]) -> bool:
        most = max(uses.values(), default=0)
        return most > 2 or _STRAY * most >= len(self)

    @property
    def narrated(self) -> int:
        return sum(each.narrated for each in self.appellations)

    @property
    def tagged(self) -> int:
        return sum(each.tagged for each in self.appellations)

    @property
    def femaleness(self) -> float:
        return self._femaleness(presuming=True)

    def _femaleness(self, *, presuming: bool) -> float:
        female = sum(each.female for each in self.appellations)
        male = sum(each.male + presuming * each.presumed_male for each in self.appellations)
        return femaleness(female + self.called_female, male + self.called_male)

    @property
    def is_female(self) -> bool:
        return self.femaleness > _SURE

    @property
    def is_male(self) -> bool:
        return self.femaleness < 1 - _SURE

    @property
    def is_elder(self) -> bool:
        return any(each.is_elder for each in self.appellations)

    @property
    def is_named(self) -> bool:
        """A title serves as a name for one who often speaks under it: "said Mother"."""
        names = [each for each in self.appellations if each.kind is Kind.NAME]
        return any(each.name.parts or each.tagged >= _TAGS_OF_A_NAME for each in names)

    def has(self, kind: Kind) -> bool:
        return any(each.kind is kind for each in self.appellations)

    def differs_in_gender(self, other: "Person") -> bool:
        if self.titles & other.titles:
            low, high = sorted(one._femaleness(presuming=False) for one in (self, other))
            return low < 1 - _SURE and high > _SURE
        return (self.is_female and other.is_male) or (self.is_male and other.is_female)

    def absorb(self, other: "Person") -> None:
        """Take over the other's appellations, which leaves the other empty."""
        self.appellations += other.appellations
        self.givens += other.givens
        self.surnames += other.surnames
        other.appellations, other.givens, other.surnames = [], Counter(), Counter()


def remaining(people: list[Person]) -> list[Person]:
    """Those whom nobody has absorbed, the most mentioned first."""
    return sorted((person for person in people if person.appellations), key=len, reverse=True)
