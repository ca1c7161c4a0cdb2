"""The lexicons that a language has: the built-in ones, the contextual head and the user's own."""

from dataclasses import dataclass
from functools import lru_cache

from analysis.emotion.lexicons import CONTEXTUAL, DIMENSIONS, LABMT, VADER, WordList, built_in
from analysis.errors import UserError
from annotations.models import Lexicon


@dataclass(frozen=True)
class Scorer:
    name: str
    dimensions: tuple[str, ...]
    digest: str = ""
    """Of one that a user has added."""

    @property
    def words(self) -> WordList | None:
        """None for the contextual head."""
        if self.digest:
            return _stored(self.digest)
        return None if self.name == CONTEXTUAL else built_in(self.name)

    def place_of(self, dimension: str) -> int:
        if dimension not in self.dimensions:
            raise UserError(f"{self.name} has no {dimension}; choose {CONTEXTUAL}, or add NRC-VAD.")
        return self.dimensions.index(dimension)


def scorers(language: str | None = None) -> dict[str, Scorer]:
    """The first is the default: the user's own, if there is one."""
    own = Lexicon.objects.filter(language=language) if language else Lexicon.objects.all()
    rows = own.values_list("name", "dimensions", "digest")
    found = [Scorer(name, tuple(dimensions), digest) for name, dimensions, digest in rows]
    found += [Scorer(name, DIMENSIONS[:1]) for name in (LABMT, VADER)]
    return {scorer.name: scorer for scorer in (*found, Scorer(CONTEXTUAL, DIMENSIONS))}


@lru_cache(maxsize=4)
def _stored(digest: str) -> WordList:
    if not (lexicon := Lexicon.objects.filter(digest=digest).first()):
        raise UserError("A lexicon was removed or replaced meanwhile; try again.")
    return WordList(tuple(lexicon.dimensions), lexicon.entries)
