"""Work down the review queue with PDNC's speakers in the place of an annotator."""

from dataclasses import dataclass

from analysis.document.attribution import Attribution
from analysis.document.characters import Character
from analysis.document.constraints import Constraints, KnownCharacter
from analysis.evaluation.attribution import Marks, mark
from analysis.evaluation.corpus import ReadNovel
from analysis.learning.models import Models
from analysis.speakers.attributing import attribute
from analysis.training.examples import true_quotations

SHARE = 0.1
ROUNDS = 5


@dataclass(frozen=True)
class Review:
    pasted: Marks  # the labels over the first run's guesses
    rerun: Marks


def review(novel: ReadNovel, first: Attribution, models: Models) -> Review:
    """Label the top SHARE of the turns in ROUNDS, with a rerun after each.

    A true speaker is called by the name that the first run's guesses match best, or else becomes
    a new character. A turn without one true speaker uses up its place and stays unlabelled.
    """
    truth = true_quotations(novel.gold, novel.turns)
    mapping = mark(novel.gold, novel.turns, first.speaker_names()).mapping
    cast = {character.name: character for character in first.characters}
    known: dict[str, KnownCharacter] = {}
    labels: dict[int, KnownCharacter] = {}
    seen: set[int] = set()
    latest = first
    for number in range(1, ROUNDS + 1):
        ranks = {turn: g.review_rank for turn, g in enumerate(latest.guesses) if g.review_rank}
        queue = sorted(ranks.keys() - seen, key=ranks.__getitem__)
        for turn in queue[: int(SHARE * len(truth) * number / ROUNDS) - len(seen)]:
            seen.add(turn)
            if (quotation := truth[turn]) and not quotation.speaker.startswith("_"):
                name = mapping.get(quotation.speaker, quotation.speaker)
                character = cast.get(name, Character(name))
                labels[turn] = known.setdefault(name, _pinned(character, key=len(known)))
        speakers = {turn: character.key for turn, character in labels.items()}
        constraints = Constraints(tuple(known.values()), speakers)
        latest = attribute(novel.evidence, novel.turns, constraints, models)

    pasted = [
        labels[turn].name if turn in labels else guess
        for turn, guess in enumerate(first.speaker_names())
    ]
    return Review(
        mark(novel.gold, novel.turns, pasted), mark(novel.gold, novel.turns, latest.speaker_names())
    )


def _pinned(character: Character, key: int) -> KnownCharacter:
    return KnownCharacter(
        key, character.name, found_as=character.found_as, found_narrating=character.is_narrator
    )
