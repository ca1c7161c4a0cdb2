"""The lexicons that a language has: the built-in ones, the contextual head and the user's own."""

from dataclasses import dataclass
from functools import lru_cache

from analysis.emotion.lexicons import CONTEXTUAL, DIMENSIONS, WordList, built_in
from analysis.errors import UserError
from analysis.languages import LANGUAGES, profile
from annotations.models import Lexicon


@dataclass(frozen=True)
class Scorer:
    name: str
    language: str
    dimensions: tuple[str, ...]
    digest: str = ""
    """Of one that a user has added."""

    @property
    def words(self) -> WordList | None:
        """None for the contextual head."""
        if self.digest:
            return _stored(self.digest)
        return None if self.name == CONTEXTUAL else built_in(self.name, profile(self.language))

    def place_of(self, dimension: str) -> int:
        if dimension not in self.dimensions:
            raise UserError(f"{self.name} has no {dimension}; choose {CONTEXTUAL}, or add NRC-VAD.")
        return self.dimensions.index(dimension)


def scorers(language: str) -> dict[str, Scorer]:
    """The first is the default: the user's own, if there is one."""
    own = Lexicon.objects.filter(language=language).values_list("name", "dimensions", "digest")
    found = [Scorer(name, language, tuple(dimensions), digest) for name, dimensions, digest in own]
    found += [Scorer(name, language, DIMENSIONS[:1]) for name in profile(language).meaning.lexicons]
    return {scorer.name: scorer for scorer in (*found, Scorer(CONTEXTUAL, language, DIMENSIONS))}


def every_scorer() -> list[Scorer]:
    return [scorer for language in LANGUAGES for scorer in scorers(language).values()]


@lru_cache(maxsize=4)
def _stored(digest: str) -> WordList:
    if not (lexicon := Lexicon.objects.filter(digest=digest).first()):
        raise UserError("A lexicon was removed or replaced meanwhile; try again.")
    return WordList(tuple(lexicon.dimensions), lexicon.entries)
