"""The result of working out who is who and who speaks."""

from dataclasses import dataclass

from analysis.document.characters import Character
from analysis.document.words import Ints


@dataclass(frozen=True)
class Guess:
    """The model's view of one turn. Characters are indices into the attribution's."""

    speaker: int | None
    confidence: float
    runners_up: tuple[tuple[int, float], ...]  # with their chances, best first
    cue: str  # explicit, anaphoric or implicit
    addressee: int | None
    review_rank: int | None  # from 1; None for a labelled turn


@dataclass(frozen=True)
class Attribution:
    characters: tuple[Character, ...]
    referents: Ints  # for each mention, its character or -1
    guesses: tuple[Guess, ...]  # for each turn

    def speaker_names(self) -> list[str | None]:
        speakers = (guess.speaker for guess in self.guesses)
        return [None if who is None else self.characters[who].name for who in speakers]
