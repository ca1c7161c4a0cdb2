"""Each mention's candidate antecedents, and how it stands to each of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.coreference.profiles import Column, Profiles
from analysis.coreference.pronouns import HE, HE_OR_SHE, IT, NO_PRONOUN, RELATIVE, SHE
from analysis.document.mentions import NAME, PER, PRONOUN
from analysis.document.words import DEPENDENCY, Words

# How many earlier mentions of each sort are candidates. A bound keeps the work linear.
_NEAREST = 16
_NEAREST_NOUNS = 16
_NEAREST_NAMES = 6
_NEAREST_ALIKE = 3

_RANKS = (1, 2, 3, 4, 6, 9, 14, 22)
_WORDS = (2, 3, 5, 8, 16, 32, 64, 128, 256, 512)
_SENTENCES = (1, 2, 3, 5, 9)
_FEW = (1, 2, 3, 5)
_TURNS = 5  # apart, beyond which parity says little
_ROLES = 4  # narration, tag, speech, vocative

PAIR_FEATURES = (
    len(_RANKS) + 1,
    len(_WORDS) + 1,
    len(_SENTENCES) + 1,
    *[len(_FEW) + 1] * 5,
    _TURNS + 1,
    _ROLES * _ROLES,
    *(4, 8, 4, 3, 3, 3, 3, 8, 2, 2),
)


@dataclass(frozen=True)
class Pairs:
    candidates: Column  # mentions x slots, nearest first, padded with -1
    # One row for each filled slot, in order:
    anaphors: Column
    antecedents: Column
    features: NDArray[np.uint8]  # pairs x PAIR_FEATURES


def find_candidates(profiles: Profiles) -> Column:
    mentions = profiles.mentions
    is_person = (mentions.types == PER).astype(np.int64)
    everyone = np.ones(len(mentions), dtype=bool)
    is_pronoun = profiles.families != NO_PRONOUN
    alike = np.where(is_pronoun, -profiles.families, profiles.head_words)
    alike_in_voice = np.where(is_pronoun, alike * 2 - profiles.in_speech, profiles.strings)
    found = np.hstack(
        [
            _latest(is_person, everyone, _NEAREST),
            _latest(is_person, ~is_pronoun, _NEAREST_NOUNS),
            _latest(is_person, mentions.forms == NAME, _NEAREST_NAMES),
            _latest(alike, everyone, _NEAREST_ALIKE),
            _latest(alike_in_voice, everyone, _NEAREST_ALIKE),
            _latest(profiles.first_names, everyone, _NEAREST_ALIKE),
        ]
    )
    found.sort(axis=1)
    found[:, 1:][np.diff(found, axis=1) == 0] = -1
    return -np.sort(-found, axis=1)


def _latest(keys: Column, eligible: NDArray[np.bool_], count: int) -> Column:
    """For each mention, the last `count` eligible ones before it that have its key, or -1."""
    places = keys * len(keys) + np.arange(len(keys))
    ordered = np.r_[places.min() - len(keys), np.sort(places[eligible])]
    steps = np.searchsorted(ordered, places)[:, None] - np.arange(1, count + 1)
    found_keys, found = np.divmod(ordered[np.maximum(steps, 0)], len(keys))
    return np.where(found_keys == keys[:, None], found, -1)


def make_pairs(words: Words, profiles: Profiles, candidates: Column, first: int = 0) -> Pairs:
    """The pairs of the consecutive mentions, from `first` on, whose candidates are given."""
    filled = candidates >= 0
    rows, ranks = np.nonzero(filled)
    this, that = rows + first, candidates[filled]
    mentions = profiles.mentions

    def same(column: NDArray[np.generic]) -> NDArray[np.bool_]:
        return np.asarray(column[this] == column[that])

    def apart(column: NDArray[np.integer]) -> Column:
        return np.asarray(column[this] - column[that])

    def agreement(column: Column) -> Column:
        """0 where either is unknown, 1 where they agree, 2 where they differ."""
        return np.where((column[this] == 0) | (column[that] == 0), 0, 2 - same(column))

    def nearer(chosen: NDArray[np.bool_]) -> Column:
        """How many of the chosen candidates come between the two."""
        table = np.zeros(candidates.shape, dtype=np.int64)
        table[filled] = chosen
        return np.digitize(table.cumsum(axis=1)[filled] - chosen, _FEW)

    gender, number, family = map(agreement, (profiles.genders, profiles.numbers, profiles.families))
    for one, other in ((this, that), (that, this)):
        is_third = np.isin(profiles.families[other], (HE, SHE, IT))
        family[(profiles.families[one] == HE_OR_SHE) & is_third] = 1
        family[profiles.families[one] == RELATIVE] = 0
    agrees = (gender != 2) & (number != 2) & (family != 2) & same(mentions.types)
    is_subject = words.dependencies[mentions.heads[that]] == DEPENDENCY["nsubj"]
    first_names, head_words = profiles.first_names, profiles.head_words
    crossed = (first_names[this] == head_words[that]) | (head_words[this] == first_names[that])
    columns = [
        np.digitize(ranks, _RANKS),
        np.digitize(apart(mentions.firsts), _WORDS),
        np.digitize(apart(profiles.sentences), _SENTENCES),
        np.digitize(apart(profiles.paragraphs), _FEW),
        nearer(agrees),
        nearer(agrees & (mentions.forms[that] != PRONOUN)),
        nearer(agrees & is_subject & same(profiles.in_speech)),
        nearer(same(head_words) | (family == 1)),
        np.minimum(np.abs(apart(profiles.turns)), _TURNS),
        _roles(profiles, this) * _ROLES + _roles(profiles, that),
        same(profiles.strings) * 2 + same(words.lemma_ids[mentions.firsts]),
        same(head_words) * 4 + same(first_names) * 2 + crossed,
        (profiles.titles[this] + profiles.titles[that] > 0) * 2 + same(profiles.titles),
        gender,
        number,
        family,
        (mentions.lasts[that] >= mentions.lasts[this]) * (1 + same(mentions.heads)),
        _syntax(words, mentions.heads[this], mentions.heads[that]),
        same(mentions.types),
        words.dependencies[mentions.heads[this]] == words.dependencies[mentions.heads[that]],
    ]
    features = np.column_stack([column.astype(np.uint8) for column in columns])
    return Pairs(candidates, this, that, features)


def _roles(profiles: Profiles, chosen: Column) -> Column:
    return profiles.in_speech[chosen] * 2 + (profiles.is_tag[chosen] | profiles.is_vocative[chosen])


def _syntax(words: Words, this: NDArray[np.integer], that: NDArray[np.integer]) -> Column:
    """How far above the later head the earlier is attached, which is what binding turns on."""
    above = [words.heads[this]]
    for _ in range(4):
        above.append(words.heads[above[-1]])
    governor = words.heads[that]
    cases = [above[0] == that, governor == this, *(governor == word for word in above)]
    return np.select(cases, range(1, len(cases) + 1), 0)
