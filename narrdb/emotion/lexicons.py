"""The lexicons that a language has: the built-in ones, the contextual head and the user's own."""

from dataclasses import dataclass
from functools import lru_cache

from analysis.document import language as profile
from analysis.emotion.lexicons import CONTEXTUAL, DIMENSIONS, WordList, built_in
from analysis.errors import UserError
from analysis.languages import LANGUAGES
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
    """The first is the default: the one that a curator has chosen, or else the standard one."""
    added = Lexicon.objects.filter(language=language).defer("entries")
    own = {one: Scorer(one.name, language, tuple(one.dimensions), one.digest) for one in added}
    found = [
        *(scorer for lexicon, scorer in own.items() if lexicon.is_default),
        *(Scorer(name, language, DIMENSIONS[:1]) for name in profile(language).meaning.lexicons),
        Scorer(CONTEXTUAL, language, DIMENSIONS),
        *own.values(),
    ]
    return {scorer.name: scorer for scorer in found}


def every_scorer() -> list[Scorer]:
    return [scorer for language in LANGUAGES for scorer in scorers(language).values()]


@lru_cache(maxsize=4)
def _stored(digest: str) -> WordList:
    if not (lexicon := Lexicon.objects.filter(digest=digest).first()):
        raise UserError("A lexicon was removed or replaced meanwhile; try again.")
    return WordList(tuple(lexicon.dimensions), lexicon.entries)
