"""Correlate the pairs of one book's voices that Vishnubhotla et al. (2024) compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from analysis.emotion.correlations import (
    BIN,
    DRAWS,
    POINTS,
    ROTATIONS,
    Ranks,
    correlation,
    pair_test,
    rotated_arcs,
    sample_rotations,
    unit_ranks,
)
from analysis.emotion.dynamics import DIALOGUE, NARRATION, Voice
from analysis.inference.estimates import benjamini_hochberg
from annotations.models import Entity
from narrdb.emotion.scoring import VoiceArc, own_narration

WITH_DIALOGUE, WITH_CHARACTER, WITHIN = COMPARISONS = (
    "narration and dialogue",
    "narration and a character",
    "characters of one book",
)
WITH_NARRATOR = "narration and its narrator's speech"  # these pairs are among `WITH_CHARACTER`


@dataclass(frozen=True)
class VoicePair:
    comparison: str
    first: str
    second: str
    is_narrator: bool  # whether the second tells the first
    rho: float
    chance: float  # the size that 95% of its correlations by chance stay within
    p: float
    draws: Ranks  # of rho by chance; in each, all the book's pairs see a voice rotated alike

    def is_of(self, comparison: str) -> bool:
        return self.is_narrator if comparison == WITH_NARRATOR else self.comparison == comparison


def major_characters(arcs: Sequence[VoiceArc]) -> list[VoiceArc]:
    """Return the arcs of the major characters, and of any first-person narrator."""
    return [
        one
        for one in arcs
        if one.is_narrator or (one.character and one.character.rank == Entity.Rank.MAJOR)
    ]


def correlate_voices(
    arcs: Sequence[VoiceArc], random: np.random.Generator, width: float = BIN
) -> Iterator[VoicePair]:
    """Yield each pair's rho, with its chance level. Only its `draws` depend on `random`."""
    by_kind = {one.voice.kind: one for one in arcs}
    narration, dialogue, characters = (
        by_kind.get(NARRATION),
        by_kind.get(DIALOGUE),
        major_characters(arcs),
    )
    told = {one.voice: own_narration(one, arcs) for one in characters}
    voices = {one.voice: one for one in (narration, dialogue, *characters, *told.values()) if one}
    shifts = {voice: sample_rotations(np.arange(ROTATIONS), DRAWS, random) for voice in voices}

    @cache
    def ranks(voice: Voice, steps: int) -> Ranks:
        return unit_ranks(
            rotated_arcs(voices[voice].values, voices[voice].window, width, steps=steps)
        )

    pairs = [
        (WITH_DIALOGUE, narration, dialogue),
        *((WITH_CHARACTER, told[one.voice] or narration, one) for one in characters),
        *((WITHIN, *pair) for pair in combinations(characters, 2)),
    ]
    for comparison, first, second in pairs:
        if first and second and (rho := correlation(first.arc, second.arc, width)) is not None:
            steps = min(len(first.arc), len(second.arc), POINTS)
            one, other = ranks(first.voice, steps), ranks(second.voice, steps)
            test = pair_test(rho, one, other)
            yield VoicePair(
                comparison,
                first.name,
                second.name,
                is_narrator=comparison == WITH_CHARACTER and first is told[second.voice],
                rho=rho,
                chance=test.chance_high,
                p=test.p,
                draws=np.einsum("ij,ij->i", one[shifts[first.voice]], other[shifts[second.voice]]),
            )


def as_rows(pairs: Sequence[VoicePair]) -> list[dict[str, Any]]:
    """Return a row for each pair, with its q among these."""
    return [
        {"comparison": one.comparison, "first": one.first, "second": one.second, "rho": one.rho}
        | {"chance_low": -one.chance, "chance_high": one.chance, "p": one.p, "q": q}
        | {"is_narrator": one.is_narrator}
        for one, q in zip(pairs, benjamini_hochberg([one.p for one in pairs]), strict=True)
    ]
