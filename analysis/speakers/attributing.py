"""Work out who is who and who speaks, from a book's evidence and people's labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.coreference.entities import final_referents
from analysis.document.arrays import Ints
from analysis.document.characters import (
    Attribution,
    Cast,
    Character,
    Constraints,
    SpeakerPrediction,
)
from analysis.document.evidence import Evidence
from analysis.document.mentions import NAME
from analysis.document.turns import Indices, Turn
from analysis.learning.weights import Models
from analysis.speakers.dialogue import Dialogue, read_dialogue
from analysis.speakers.predicting import Ranking, predict
from analysis.speakers.review import review_order
from analysis.speakers.standing import reweighed

_SCENE = 2500  # characters
_WORTH_SHOWING = 0.001  # the least chance of a runner-up
_WORTH_KEEPING = 0.05  # and of one who would otherwise be no character
_LIKELY_ADDRESSEE = 0.3  # below this the turn is more probably said to nobody, or to all


def attribute(
    evidence: Evidence, turns: Sequence[Turn], constraints: Constraints, models: Models
) -> Attribution:
    dialogue = read_dialogue(evidence, turns, constraints)
    cast = dialogue.cast
    by_key = {character.key: index for index, character in enumerate(cast.characters)}
    labelled = np.full(len(turns), -1)
    for turn, key in constraints.speakers.items():
        labelled[turn] = by_key[key]

    speakers, addressed = predict(models.speakers, dialogue, labelled)
    speakers = reweighed(speakers, dialogue, labelled)
    chosen = np.where(labelled >= 0, labelled, speakers.characters[:, 0])
    ranks = np.zeros(len(turns), dtype=np.int64)
    order = review_order(speakers, labelled >= 0)
    ranks[order] = np.arange(1, len(order) + 1)

    kept = _kept(cast, speakers, chosen)
    number = {index: position for position, index in enumerate(kept)}
    listed = {index: number[index] for index, one in kept.items() if not one.is_in_reserve}
    addressees = [_addressee(addressed, turn, chosen[turn], listed) for turn in range(len(turns))]
    guesses = [
        SpeakerPrediction(
            speaker=number.get(chosen[turn]),
            confidence=1.0 if labelled[turn] >= 0 else float(speakers.chances[turn, 0]),
            runners_up=tuple(
                (number[who], chance)
                for who, chance in _candidates(speakers, turn)
                if who != chosen[turn] and who in number and chance >= _WORTH_SHOWING
            ),
            cue=_cue(dialogue, turn, chosen),
            addressee=number.get(addressees[turn]),  # type: ignore[arg-type]
            review_rank=int(ranks[turn]) or None,
        )
        for turn in range(len(turns))
    ]
    said_by = [who if who >= 0 else None for who in chosen.tolist()]
    referents = final_referents(evidence, cast, dialogue.referents, turns, said_by, addressees)
    for who, one in kept.items():
        if one.is_passing:
            starts = [turn.span.start for turn, by in zip(turns, said_by, strict=True) if by == who]
            _confine(referents, who, evidence, starts)
    renumbered = np.array([listed.get(index, -1) for index in range(len(cast.characters) + 1)])
    return Attribution(
        characters=tuple(kept.values()),
        referents=renumbered[referents].astype(np.int32),
        guesses=tuple(guesses),
    )


def _confine(referents: Ints, who: int, evidence: Evidence, speeches: list[int]) -> None:
    """Leave them only the mentions in the scenes where they speak."""
    own = np.flatnonzero(referents == who)
    offsets = evidence.words.starts[evidence.mentions.firsts[own]]
    near = np.searchsorted(speeches, offsets + _SCENE) > np.searchsorted(speeches, offsets - _SCENE)
    referents[own[~near]] = -1


def _kept(cast: Cast, speakers: Ranking, chosen: Indices) -> dict[int, Character]:
    """A description is a character only if it speaks, or if a label names it."""
    speaking = set(chosen.tolist())
    likely = set(speakers.characters[speakers.chances >= _WORTH_KEEPING].tolist())
    kept = {}
    for index, one in enumerate(cast.characters):
        if one.is_named or one.is_narrator or one.key is not None or index in speaking:
            kept[index] = one
        elif index in likely:
            kept[index] = replace(one, is_in_reserve=True)
    return kept


def _candidates(ranking: Ranking, turn: int) -> list[tuple[int, float]]:
    return list(zip(ranking.characters[turn].tolist(), ranking.chances[turn].tolist(), strict=True))


def _addressee(addressed: Ranking, turn: int, speaker: int, kept: dict[int, int]) -> int | None:
    likely = (who for who, chance in _candidates(addressed, turn) if chance >= _LIKELY_ADDRESSEE)
    return next((who for who in likely if who != speaker and who in kept), None)


def _cue(dialogue: Dialogue, turn: int, chosen: Indices) -> str:
    """Explicit if the tag names the speaker, anaphoric if it only points, implicit with no tag."""
    subject = dialogue.tags.subjects[turn]
    if subject < 0:
        return "implicit"
    if dialogue.tagged[turn] != chosen[turn] or chosen[turn] < 0:
        return "anaphoric"
    speaker = dialogue.cast.characters[chosen[turn]]
    is_name = dialogue.evidence.mentions.forms[subject] == NAME
    return "explicit" if is_name or not speaker.is_named else "anaphoric"
