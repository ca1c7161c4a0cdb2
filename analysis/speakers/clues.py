"""The mentions in and around each turn, described for the speaker model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.evidence import Evidence
from analysis.document.mentions import FORMS, PER, PRONOUN
from analysis.document.turns import Indices, TurnLayout
from analysis.document.words import DEPENDENCIES, DEPENDENCY
from analysis.languages.english.speech import SPEECH_VERBS
from analysis.speakers.tags import Tags
from analysis.speakers.vocabulary import ENDINGS, NEIGHBOURS, PRONOUNS, VERBS

# Where a mention lies: in earlier paragraphs, before the turn in its own, between its stretches,
# inside its speech, after it in its paragraph, or in later ones.
EARLIER, LEAD, BETWEEN, SPOKEN, TAIL, LATER = range(6)
_ZONES = 6
# Words of narration that count as clues. Mentions further off still count as distances.
_REACH_BEFORE, _REACH_AFTER = 120, 50
_DISTANCES = (2, 3, 4, 6, 9, 14, 22, 35, 60)
_FEW = 4  # counts are told apart up to here
_SUBJECTS = (DEPENDENCY["nsubj"], DEPENDENCY["nsubjpass"])
_CALLING = frozenset("dear dearest my poor good old little oh ah o you".split())

CLUE_FEATURES = (
    _ZONES * (len(_DISTANCES) + 1),
    _ZONES * _FEW * _FEW,
    _ZONES * (_FEW + 1),
    _ZONES * 2 * len(FORMS) * 2,
    2 * len(DEPENDENCIES),
    2 * PRONOUNS.size,
    2 * NEIGHBOURS.size,
    2 * NEIGHBOURS.size,
    2 * VERBS.size,
    _ZONES * 4,
    _ZONES * ENDINGS.size,
    _ZONES * 2,
)


@dataclass(frozen=True)
class Clues:
    """One row for each turn and mention near it, in order of turn."""

    turns: Indices
    mentions: Indices
    features: Indices  # rows x CLUE_FEATURES


def vocatives(evidence: Evidence, layout: TurnLayout) -> NDArray[np.bool_]:
    """For each mention, whether it is spoken and set off by punctuation, as a name called is."""
    mentions, lower = evidence.mentions, layout.lower
    called = np.zeros(len(mentions), dtype=bool)
    spoken = (layout.turn_of[mentions.heads] >= 0) & (mentions.forms != PRONOUN)
    for mention in np.flatnonzero(spoken):
        before, after = mentions.firsts[mention] - 1, mentions.lasts[mention] + 1
        while before >= 0 and lower[before] in _CALLING:
            before -= 1
        opens = before < 0 or layout.turn_of[before] < 0 or not lower[before][-1].isalnum()
        closes = after == len(lower) or not lower[after][-1].isalnum() or lower[after] == "dear"
        called[mention] = opens and closes
    return called


def find_clues(
    evidence: Evidence, layout: TurnLayout, tags: Tags, called: NDArray[np.bool_], owners: Indices
) -> Clues:
    words, mentions = evidence.words, evidence.mentions
    is_clue = (mentions.types == PER) | (owners >= 0)
    is_clue[tags.subjects[tags.subjects >= 0]] = True
    turn, mention = _pairs(layout, mentions.firsts, np.flatnonzero(is_clue))
    first, last, head = (
        column[mention].astype(np.int64)
        for column in (mentions.firsts, mentions.lasts, mentions.heads)
    )
    start, end = layout.starts[turn], layout.ends[turn]
    spoken = layout.turn_of[head] == turn
    zone = np.select(
        [
            spoken,
            first < layout.lead_starts[turn],
            first < start,
            first < end,
            first < layout.tail_ends[turn],
        ],
        [SPOKEN, EARLIER, LEAD, BETWEEN, TAIL],
        LATER,
    )

    # The stretch of text that the mention lies in: of speech, or of narration between stretches.
    edges = np.concatenate([[0], layout.stretches[:, 1:].ravel(), [len(words)]])
    part = np.searchsorted(edges, first, side="right")
    left, right = edges[part - 1], np.maximum(edges[part], last + 1)
    left = np.where(zone == EARLIER, np.maximum(left, _paragraph_start(evidence, first)), left)
    left = np.where(zone == LEAD, layout.lead_starts[turn], left)
    right = np.where(zone == TAIL, np.maximum(layout.tail_ends[turn], last + 1), right)
    left, right = np.where(spoken, start, left), np.where(spoken, np.maximum(end, last + 1), right)
    looks_ahead = (zone <= LEAD) | spoken
    distance = np.where(looks_ahead, right - last, first - left + 1)
    stops_before = np.minimum(layout.stops[first] - layout.stops[left], _FEW - 1)
    stops_after = np.minimum(layout.stops[right] - layout.stops[last + 1], _FEW - 1)

    is_subject = np.isin(words.dependencies[mentions.heads], _SUBJECTS) & is_clue
    subjects = np.append(0, is_subject.cumsum())
    nearer_subjects = np.where(
        looks_ahead,
        subjects[np.searchsorted(mentions.firsts, right)] - subjects[mention + 1],
        subjects[mention] - subjects[np.searchsorted(mentions.firsts, left)],
    )
    subject_rank = np.where(is_subject[mention], np.clip(nearer_subjects, 0, _FEW - 1), _FEW)

    def lower(positions: Indices) -> list[str]:
        return [layout.lower[word] for word in np.clip(positions, 0, len(words) - 1).tolist()]

    governor = words.heads[head].astype(np.int64)
    governs_speech = np.array([word in SPEECH_VERBS for word in lower(governor)], np.bool_)
    follows_speech = np.array([word in SPEECH_VERBS for word in lower(first - 1)], np.bool_)
    is_tag = tags.subjects[turn] == mention
    neighbour = np.clip(np.where(zone <= LEAD, turn - 1, turn + 1), 0, len(layout) - 1)
    is_nested = np.maximum.accumulate(np.append(-1, mentions.lasts))[mention] >= last
    ending = np.where(zone <= LEAD, start - 2, np.where(spoken, end - 1, left - 1))
    features = np.column_stack(
        [
            zone * (len(_DISTANCES) + 1) + np.digitize(distance, _DISTANCES),
            (zone * _FEW + stops_before) * _FEW + stops_after,
            zone * (_FEW + 1) + subject_rank,
            ((zone * 2 + (is_tag | called[mention])) * len(FORMS) + mentions.forms[mention]) * 2
            + is_nested,
            words.dependencies[head].astype(np.int64) * 2 + spoken,
            PRONOUNS.number(lower(head)) * 2 + spoken,
            NEIGHBOURS.number(lower(first - 1)) * 2 + spoken,
            NEIGHBOURS.number(lower(last + 1)) * 2 + spoken,
            VERBS.number(words.senses)[words.lemma_ids[governor]] * 2 + spoken,
            zone * 4 + governs_speech * 2 + follows_speech,
            zone * ENDINGS.size + ENDINGS.number(lower(ending)),
            zone * 2 + ((tags.subjects[neighbour] == mention) & (neighbour != turn)),
        ]
    )
    return Clues(turn, mention, features)


def _pairs(layout: TurnLayout, firsts: NDArray[np.int32], kept: Indices) -> tuple[Indices, Indices]:
    """Each turn with each kept mention from the turn before it to the turn after, within reach."""
    lower = np.maximum(np.append(0, layout.ends)[:-1], layout.starts - _REACH_BEFORE)
    upper = np.minimum(np.append(layout.starts, len(layout.lower))[1:], layout.ends + _REACH_AFTER)
    begin, stop = np.searchsorted(firsts[kept], lower), np.searchsorted(firsts[kept], upper)
    counts = np.maximum(stop - begin, 0)
    turns = np.repeat(np.arange(len(layout)), counts)
    steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return turns, kept[begin[turns] + steps]


def _paragraph_start(evidence: Evidence, positions: Indices) -> Indices:
    paragraphs = evidence.words.paragraphs
    return np.searchsorted(paragraphs, paragraphs[positions])
