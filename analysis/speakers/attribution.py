"""Quotation attribution: from the speaker model's rankings to a book's characters and speakers."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.characters.relations import shown_relations
from analysis.coreference.resolution import Referents, final_referents
from analysis.document.arrays import Ints
from analysis.document.characters import (
    Attribution,
    Cast,
    Character,
    Narration,
    SpeakerPrediction,
    renumbered_doubts,
)
from analysis.document.evidence import Evidence
from analysis.document.mentions import NAME, PRONOUN
from analysis.document.turns import Indices, Turn
from analysis.learning.weights import Models
from analysis.speakers.conventions import with_conventions, with_doubt
from analysis.speakers.features import Dialogue
from analysis.speakers.model import Rankings, SpeakerModel
from analysis.speakers.ranking import Ranking

_SCENE = 2500  # characters
_WORTH_SHOWING = 0.001  # the least probability of a runner-up
_WORTH_KEEPING = 0.05  # and of one who would otherwise be no character
_LIKELY_ADDRESSEE = 0.3  # below this the turn is more probably said to nobody, or to all

# The odds of one whom no tag names, of one whom the narration never mentions either, and of a
# description that mostly stands for somebody with a name. Set on PDNC's training novels.
_UNTAGGED, _UNSEEN, _BORROWED = 0.4, 0.1, 0.05
# In a short text even a main speaker may have no tag, and fr-litbank's excerpts lose by this.
_ENOUGH_TAGS = 200

_REACH = 12  # turns
# The share of the uncertainty that one step of turn-taking hands on to the next turn.
_CARRY = 0.8

WINDOW = 20


@dataclass(frozen=True)
class Choices:
    """For each turn, the likeliest people in each role, and the speaker whom a label gives."""

    speakers: Ranking
    addressed: Ranking
    listeners: Ranking
    labelled: Indices  # -1 for none
    cues: NDArray[np.object_]

    @classmethod
    def unknown(cls, count: int) -> "Choices":
        cues = np.full(count, "implicit", dtype=object)
        return cls(*Rankings.empty(count), np.full(count, -1), cues)

    @property
    def rankings(self) -> Rankings:
        return Rankings(self.speakers, self.addressed, self.listeners)

    @property
    def chosen(self) -> Indices:
        return np.where(self.labelled >= 0, self.labelled, self.speakers.characters[:, 0])

    def of(self, turns: Sequence[int]) -> "Choices":
        return Choices(*self.rankings.of(turns), self.labelled[turns], self.cues[turns])

    def put(self, turns: Sequence[int], choices: "Choices") -> None:
        """Set the choices of some of the turns."""
        self.rankings.put(turns, choices.rankings)
        self.labelled[turns], self.cues[turns] = choices.labelled, choices.cues

    def renumbered(self, table: Indices) -> "Choices":
        """Return the choices with each character looked up in the table, whose last entry is -1."""
        parts = (replace(one, characters=table[one.characters]) for one in self.rankings)
        return Choices(*Rankings(*parts), table[self.labelled], self.cues)


class Conversation:
    """The speaker model's `choices` for a conversation's turns, given those that are `labelled`."""

    def __init__(self, dialogue: Dialogue, labelled: Indices, models: Models) -> None:
        self._dialogue, self._labelled = dialogue, labelled
        self._model = SpeakerModel(models.speakers, with_conventions(dialogue), labelled)
        self.choices = self._choose(self._model.rankings, labelled, range(len(labelled)))

    def near(self, labels: Mapping[int, int]) -> tuple[list[int], Choices]:
        """Return the turns round some more labelled ones, and the choices for just those."""
        labelled = self._labelled.copy()
        labelled[list(labels)] = list(labels.values())
        turns, rankings = self._model.near(labels)
        return turns, self._choose(rankings, labelled, turns).of(turns)

    def _choose(self, rankings: Rankings, labelled: Indices, turns: Sequence[int]) -> Choices:
        """Only these turns get their cues."""
        dialogue, cues = self._dialogue, np.full(len(labelled), "", dtype=object)
        speakers = with_doubt(apply_priors(rankings.speakers, dialogue, labelled), dialogue)
        choices = Choices(speakers, rankings.addressed, rankings.listeners, labelled, cues)
        chosen = choices.chosen
        cues[turns] = [_cue(dialogue, turn, chosen) for turn in turns]
        return choices


def labelled_speakers(cast: Cast, keys: Mapping[int, int], count: int) -> Indices:
    """Return for each of `count` turns the character who has its key, or -1 if it has none."""
    by_key = {character.key: index for index, character in enumerate(cast.characters)}
    labelled = np.full(count, -1)
    for turn, key in keys.items():
        labelled[turn] = by_key[key]
    return labelled


def assemble(
    evidence: Evidence, cast: Cast, likeliest: Referents, turns: Sequence[Turn], choices: Choices
) -> Attribution:
    """Return the attribution that follows from the choices: who is kept, and the review's order."""
    speakers, labelled, chosen = choices.speakers, choices.labelled, choices.chosen.tolist()
    ranks = np.zeros(len(turns), dtype=np.int64)
    order = review_order(speakers, labelled >= 0)
    ranks[order] = np.arange(1, len(order) + 1)

    kept = _kept(cast, speakers, chosen)
    number = {index: position for position, index in enumerate(kept)}
    listed = {index: number[index] for index, one in kept.items() if not one.is_in_reserve}
    likeliest_speakers, addressed, listeners = map(_ranked, choices.rankings)
    addressees = [_addressee(*one, listed) for one in zip(addressed, chosen, strict=True)]
    predictions = [
        SpeakerPrediction(
            speaker=number.get(chosen[turn]),
            confidence=1.0 if labelled[turn] >= 0 else likeliest_speakers[turn][0][1],
            runners_up=tuple(
                (number[who], probability)
                for who, probability in likeliest_speakers[turn]
                if who != chosen[turn] and who in number and probability >= _WORTH_SHOWING
            ),
            cue=choices.cues[turn],
            addressee=number.get(addressees[turn]),  # type: ignore[arg-type]
            review_rank=int(ranks[turn]) or None,
            listeners=tuple(
                (listed[who], probability)
                for who, probability in listeners[turn]
                if who != chosen[turn] and who in listed and probability >= _WORTH_KEEPING
            ),
        )
        for turn in range(len(turns))
    ]
    said_by = [who if who >= 0 else None for who in chosen]
    referents = final_referents(evidence, cast, likeliest, turns, said_by, addressees)
    for who, one in kept.items():
        if one.is_passing:
            starts = [turn.span.start for turn, by in zip(turns, said_by, strict=True) if by == who]
            _confine(referents, who, evidence, starts)
    renumbered = np.array([listed.get(index, -1) for index in range(len(cast.characters) + 1)])
    return Attribution(
        characters=tuple(kept.values()),
        referents=renumbered[referents].astype(np.int32),
        predictions=tuple(predictions),
        narrations=tuple(
            Narration(one.span, number.get(one.narrator), number.get(one.recipient))  # type: ignore[arg-type]
            for one in cast.narrations
        ),
        relations=shown_relations(cast, listed),
        doubts=renumbered_doubts(cast.doubts, listed),
    )


def apply_priors(speakers: Ranking, dialogue: Dialogue, labelled: Indices) -> Ranking:
    """Reweigh each turn's candidates by priors from the whole book, and rank them again.

    The candidates of a turn keep their total probability.
    """
    if (dialogue.tagged >= 0).sum() < _ENOUGH_TAGS:
        return speakers
    odds = np.append(_prior_odds(speakers, dialogue, labelled), 1)[speakers.characters]
    probabilities = (speakers.probabilities * odds).astype(np.float32)
    before, after = (
        each.sum(axis=1, keepdims=True) for each in (speakers.probabilities, probabilities)
    )
    probabilities *= before / np.maximum(after, np.finfo(np.float32).tiny)
    return speakers.reranked(probabilities)


def review_order(speakers: Ranking, labelled: NDArray[np.bool_]) -> Indices:
    """Return the unlabelled turns in the order for active learning, the most useful label first.

    A label fixes its own turn with the probability that the prediction is wrong, and then tends to
    fix the uncertain turns around it that have the same candidates. Each choice discounts the
    uncertainty that it would settle, which spreads the queue over conversations.
    """
    count = len(labelled)
    uncertainty = np.where(labelled, 0, 1 - speakers.probabilities[:, 0]).astype(np.float64)
    influence = _label_influence(speakers, uncertainty)
    left = np.pad(uncertainty, _REACH)

    # Views, which follow the changes to `left`.
    rows, around = list(influence), [left[turn : turn + 2 * _REACH + 1] for turn in range(count)]
    kept = 1 - influence

    def gain(turn: int) -> float:
        return float(rows[turn].dot(around[turn]))

    heap = [(-gain(turn), turn) for turn in range(count) if not labelled[turn]]
    heapq.heapify(heap)
    order = []
    while heap:
        _, turn = heapq.heappop(heap)
        # Gains only fall, so one that still leads once it is brought up to date is the best.
        fresh = (-gain(turn), turn)
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
            continue
        order.append(turn)
        around[turn] *= kept[turn]
    return np.array(order, dtype=np.int64)


def window_speakers(dialogue: Dialogue) -> Indices:
    """Return for each turn the character named nearest to it outside its own speech, or -1.

    This is the baseline of the trajectories paper, which looks 20 tokens to either side.
    """
    layout, mentions, owners = dialogue.layout, dialogue.evidence.mentions, dialogue.cast.owners
    is_named = np.array([one.is_named for one in dialogue.cast.characters] + [False])
    names = np.flatnonzero(is_named[owners] & (mentions.forms != PRONOUN))
    firsts, lasts = mentions.firsts[names], mentions.lasts[names]
    speakers = np.full(len(layout), -1)
    nearest = np.full(len(layout), WINDOW + 1)
    for turn, start, end in layout.stretches.tolist():
        for name in range(*np.searchsorted(firsts, (start - 2 * WINDOW, end + WINDOW))):
            distance = start - lasts[name] if firsts[name] < start else firsts[name] - end + 1
            if layout.turn_of[firsts[name]] != turn and 0 < distance < nearest[turn]:
                nearest[turn], speakers[turn] = distance, owners[names[name]]
    return speakers


def _confine(referents: Ints, who: int, evidence: Evidence, speeches: list[int]) -> None:
    """Leave them only the mentions in the scenes where they speak."""
    own = np.flatnonzero(referents == who)
    offsets = evidence.words.starts[evidence.mentions.firsts[own]]
    near = np.searchsorted(speeches, offsets + _SCENE) > np.searchsorted(speeches, offsets - _SCENE)
    referents[own[~near]] = -1


def _kept(cast: Cast, speakers: Ranking, chosen: list[int]) -> dict[int, Character]:
    """A description is a character only if it speaks, or if a label names it."""
    speaking = set(chosen)
    likely = set(speakers.characters[speakers.probabilities >= _WORTH_KEEPING].tolist())
    kept = {}
    for index, one in enumerate(cast.characters):
        if one.is_named or one.is_narrator or one.key is not None or index in speaking:
            kept[index] = one
        elif index in likely:
            kept[index] = replace(one, is_in_reserve=True)
    return kept


def _ranked(ranking: Ranking) -> list[list[tuple[int, float]]]:
    rows = zip(ranking.characters.tolist(), ranking.probabilities.tolist(), strict=True)
    return [list(zip(*row, strict=True)) for row in rows]


def _addressee(ranked: list[tuple[int, float]], speaker: int, kept: dict[int, int]) -> int | None:
    likely = (who for who, probability in ranked if probability >= _LIKELY_ADDRESSEE)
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


def _prior_odds(speakers: Ranking, dialogue: Dialogue, labelled: Indices) -> np.ndarray:
    characters, tagged = dialogue.cast.characters, dialogue.tagged

    def count(who: np.ndarray) -> Indices:
        return np.bincount(who[who >= 0], minlength=len(characters))

    is_passing = np.array([one.is_passing for one in characters], dtype=bool)
    is_proper = np.array([*(one.is_named or one.is_narrator for one in characters), False])
    is_vouched = np.array([one.is_narrator or one.in_cast for one in characters], dtype=bool)
    is_narrated = dialogue.layout.turn_of[dialogue.evidence.mentions.heads] < 0
    tags = count(tagged)
    lent = count(tagged[is_proper[np.where(labelled >= 0, labelled, speakers.characters[:, 0])]])
    return np.select(
        [
            is_vouched | (count(labelled) > 0),
            count(dialogue.cast.owners[is_narrated]) == 0,
            tags == 0,
            is_passing & (2 * lent >= tags),
        ],
        [1, _UNSEEN, _UNTAGGED, _BORROWED],
        1,
    )


def _label_influence(speakers: Ranking, uncertainty: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turns x offsets: the share of that neighbour's uncertainty that a label here settles."""
    count = len(uncertainty)
    influence = np.zeros((count, 2 * _REACH + 1))
    influence[:, _REACH] = 1
    pair = speakers.characters[:, :2]
    for step in range(1, min(_REACH + 1, count)):
        shared = (pair[:-step, :, None] == pair[step:, None, :]).sum(axis=(1, 2)) / 2
        earlier, later = uncertainty[:-step], uncertainty[step:]
        alike = np.minimum(earlier, later) / np.maximum(np.maximum(earlier, later), 1e-6)
        share = np.minimum(shared, 1) ** 2 * alike * _CARRY**step
        influence[:-step, _REACH + step] = influence[step:, _REACH - step] = share
    return influence
