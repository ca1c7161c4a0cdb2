"""Find a book's scenes, with who hears each turn and who is in each scene.

The speaker model's listeners come from the few turns round each one. A logistic regression weighs
them again with what the whole scene shows of each character: see `analysis.training.scenes`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from analysis.document.arrays import Doubles, expand_ranges
from analysis.document.characters import Attribution
from analysis.document.evidence import Evidence
from analysis.document.pronouns import ME, YOU, pronoun_families
from analysis.document.scenes import ROLES, Listeners, Scene
from analysis.document.spans import Span
from analysis.document.turns import LETTER, Indices, Turn
from analysis.document.words import DEPENDENCY, SUBJECTS
from analysis.mentions.usage import find_vocatives
from analysis.readers.document import PROSE, Section
from analysis.scenes.breaks import Flags
from analysis.scenes.segmentation import Level, cut_scenes

# Fitted on PDNC's training novels, whose annotators count all in a conversation as addressed.
HEARING = {
    "bias": -4.74,
    "listens": 2.83,
    "may_listen": 0.31,
    "listens_in_scene": 2.67,
    "speaks_round": 1.46,
    "speaks_surely": 0.67,
    "called": 0.63,
    "discussed": -0.97,
    "narrated": 1.73,
    "acts": 0.33,
    "speakers": 1.62,
    "turns": -0.53,
}

_WORTH_KEEPING = 0.1  # the least probability of a listener
_HEARS = 0.4  # and of one who is therefore in the scene
_SURE = 0.7  # the confidence from which a turn shows that its speaker is there
_DIGITS = 2  # of a probability: finer changes would make each rerun rewrite every turn
_APART = 2**32  # more than any position, so that each character's in each scene sort together
_UNREAL = [DEPENDENCY[name] for name in ("ccomp", "relcl")]


def scenes_with_roles(
    evidence: Evidence,
    turns: Sequence[Turn],
    found: Attribution,
    sections: Sequence[Section] = (),
    form: str = PROSE,
    cut_as: Sequence[Scene] = (),
) -> list[Scene]:
    """Return the scenes of every depth, in order of their starts and then of their depths.

    Given `cut_as`, they have the spans of those scenes, and only who is in them is worked out.
    """
    if not len(evidence.words):
        return []
    outermost, scenes = Level(evidence, turns, found, sections, form), []
    for depth in range(max((turn.depth for turn in turns), default=0) + 1):
        spans = [one.span for one in cut_as if one.depth == depth] if cut_as else None
        scenes += Presence(replace(outermost, depth=depth), spans).scenes()
    return sorted(scenes, key=lambda scene: (scene.span.start, scene.depth))


class Presence:
    """The signs of who is in the scenes of one depth.

    A *part* is a character in a scene where they speak or are mentioned, so nobody carries over
    from the last one. A *pair* is a part with another's turn there.
    """

    def __init__(self, level: Level, spans: list[Span] | None = None) -> None:
        self.level, self.spans = level, cut_scenes(level) if spans is None else spans
        self._size = len(level.found.characters) + 1
        words, mentions = level.evidence.words, level.evidence.mentions
        self.turn_scenes = self._scenes_at(np.array([turn.span.start for turn in level.turns]))
        self._is_letter = np.array([turn.kind == LETTER for turn in level.turns], dtype=bool)
        speakers = [-1 if one.speaker is None else one.speaker for one in level.predictions]
        self._speakers = np.array(speakers, dtype=np.int64)

        # The key of each turn's and each mention's part, or -1.
        self._of_turns = self._keys(self.turn_scenes, self._speakers)
        self._of_mentions = self._keys(self._scenes_at(words.starts[mentions.heads]), level.people)
        keys = np.concatenate([self._of_turns, self._of_mentions])
        self._parts = np.unique(keys[keys >= 0])
        scenes, people = np.divmod(self._parts, self._size)

        first, end = self.turn_scenes.searchsorted([scenes, scenes + 1])
        parts, turns = expand_ranges(first, end - first)
        is_pair = (people[parts] != self._speakers[turns]) & ~self._is_letter[turns]
        self._pair_parts, self.pair_turns = parts[is_pair], turns[is_pair]
        self.pair_people = people[self._pair_parts]
        self._holding = level.layout.turn_of[mentions.heads]

    def scenes(self) -> list[Scene]:
        """Return each scene with its roles, and with the listeners of each of its turns."""
        level, features = self.level, self.features()
        hearing = expit(np.sum([weight * features[name] for name, weight in HEARING.items()], 0))
        roles: list[dict[int, str]] = [{} for _ in self.spans]
        for part, role in zip(self._parts.tolist(), self._roles(hearing).tolist(), strict=True):
            if role:
                roles[part // self._size][part % self._size] = role
        turns: list[dict[int, Listeners]] = [{} for _ in self.spans]
        listeners = self._likely_listeners(hearing)
        for scene, index, own in zip(self.turn_scenes, level.indices, listeners, strict=True):
            turns[scene][index] = own
        return [
            Scene(span, level.depth, roles[at], turns[at]) for at, span in enumerate(self.spans)
        ]

    def features(self) -> dict[str, Doubles]:
        """Return the features of each pair, from which it follows whether that one hears."""
        level, turns, holding = self.level, self.pair_turns, self._holding
        mentions, every = level.evidence.mentions, np.arange(len(level.turns))
        speaking = np.where(self._is_letter, -1, self._of_turns)
        is_sure = np.array([one.confidence > _SURE for one in level.predictions], dtype=bool)
        scenes, count = self.turn_scenes[turns], len(self.spans)
        lengths = np.bincount(self.turn_scenes, minlength=count)[scenes]
        speakers = np.bincount(np.unique(speaking[speaking >= 0]) // self._size, minlength=count)
        is_discussed = (holding >= 0) & ~self._is_call & ~np.isin(self._families, (ME, YOU))
        heard = [dict(one.listeners) for one in level.predictions]
        pairs = zip(turns.tolist(), self.pair_people.tolist(), strict=True)
        listens = np.array([heard[turn].get(who, 0.0) for turn, who in pairs])

        def near(keys: Indices, chosen: Flags, places: Indices, at: Indices, reach: int) -> Doubles:
            distance = np.minimum(*self._distances(np.where(chosen, keys, -1), places, at))
            return np.asarray(reach / (reach + distance))

        def mentioned(chosen: Flags, reach: int) -> Doubles:
            heads, starts = mentions.heads.astype(np.int64), level.layout.starts[turns]
            return near(self._of_mentions, chosen, heads, starts, reach)

        since, until = self._distances(speaking, every, turns)
        return {
            "bias": np.ones(len(turns)),
            "listens": listens,
            "may_listen": np.sqrt(listens),
            "listens_in_scene": np.bincount(self._pair_parts, listens)[self._pair_parts] / lengths,
            "speaks_round": 20 / (20 + since + until),
            "speaks_surely": near(speaking, is_sure, every, turns, 5),
            "called": near(self._of_mentions, self._is_call, holding, turns, 5),
            "discussed": near(self._of_mentions, is_discussed, holding, turns, 3),
            "narrated": mentioned(holding < 0, 100),
            "acts": mentioned(self._is_acting, 300),
            "speakers": np.log1p(speakers[scenes]),
            "turns": np.log1p(lengths),
        }

    def _roles(self, hearing: Doubles) -> NDArray[np.str_]:
        """For each part, its role, or "". A letter's writer and recipient need not be there."""
        level, is_letter = self.level, self._is_letter
        addressees = [-1 if one.addressee is None else one.addressee for one in level.predictions]
        addressed = self._keys(self.turn_scenes, np.array(addressees, dtype=np.int64))
        hears = np.isin(self._parts, self._parts[self._pair_parts[hearing >= _HEARS]])

        def among(*keys: Indices) -> Flags:
            return np.isin(self._parts, np.concatenate(keys))

        signs = [
            among(self._of_turns[~is_letter]),
            among(addressed[~is_letter], self._of_mentions[self._is_call]) & hears,
            among(self._of_mentions[self._is_acting]) | hears,
            among(self._of_mentions, self._of_turns),
        ]
        return np.select(signs, ROLES, "")

    def _likely_listeners(self, hearing: Doubles) -> list[Listeners]:
        """For each turn, the likeliest first. A letter has only its recipient."""
        level, kept = self.level, np.flatnonzero(hearing >= _WORTH_KEEPING)
        kept = kept[np.argsort(-hearing[kept], kind="stable")]
        found: list[list[tuple[int, float]]] = [
            [(one.addressee, 1.0)] if is_letter and one.addressee is not None else []
            for one, is_letter in zip(level.predictions, self._is_letter, strict=True)
        ]
        columns = (self.pair_turns[kept], self.pair_people[kept], hearing[kept].round(_DIGITS))
        for turn, who, probability in zip(*(one.tolist() for one in columns), strict=True):
            found[turn].append((who, probability))
        return list(map(tuple, found))

    @cached_property
    def _families(self) -> NDArray[np.uint8]:
        return pronoun_families(self.level.evidence.words, self.level.evidence.mentions)

    @cached_property
    def _is_call(self) -> Flags:
        """For each mention, whether it is a vocative, outside any letter or deeper scene."""
        level = self.level
        holds = np.array([turn.frame is not None for turn in level.turns], dtype=bool)
        is_elsewhere = np.append(holds | self._is_letter, False)[self._holding]
        return find_vocatives(level.evidence, level.layout) & ~is_elsewhere

    @cached_property
    def _is_acting(self) -> Flags:
        """For each mention, whether it is the subject of an event that the narration tells.

        Not of one that "had" happened, or that is only reported. A script's directions name only
        those who are there.
        """
        evidence, heads = self.level.evidence, self.level.evidence.mentions.heads
        words, is_narrated = evidence.words, self._holding < 0
        if self.level.form != PROSE:
            return np.asarray(is_narrated & (words.dependencies[heads] != DEPENDENCY["poss"]))
        is_told = np.bincount(evidence.events, minlength=len(words)) > 0
        is_told &= ~np.isin(words.dependencies, _UNREAL)
        is_being = np.array([sense == "be" for sense in words.senses])[words.lemma_ids]
        is_told[words.heads[(words.dependencies == DEPENDENCY["aux"]) & ~is_being]] = False
        is_subject = np.isin(words.dependencies[heads], SUBJECTS) & (self._families != YOU)
        return np.asarray(is_narrated & is_subject & is_told[words.heads[heads]])

    def _distances(self, keys: Indices, places: Indices, at: Indices) -> tuple[Doubles, Doubles]:
        """For each pair, how far back and how far on from `at` its part has a place, if it has."""
        signs = np.concatenate([[-_APART], np.sort((keys * _APART + places)[keys >= 0]), [2**62]])
        wanted = self._parts[self._pair_parts] * _APART + at
        after = signs.searchsorted(wanted)
        gaps = np.array([wanted - signs[after - 1], signs[after] - wanted])
        since, until = np.where(gaps < _APART // 2, gaps, np.inf)
        return since, until

    def _keys(self, scenes: Indices, people: NDArray[np.integer]) -> Indices:
        return np.where((scenes >= 0) & (people >= 0), scenes * self._size + people, -1)

    def _scenes_at(self, offsets: NDArray[np.integer]) -> Indices:
        starts, ends = np.array([*self.spans, Span(_APART, 0)]).T
        scenes = starts.searchsorted(offsets, side="right") - 1
        return np.where(offsets < ends[scenes], scenes, -1)
