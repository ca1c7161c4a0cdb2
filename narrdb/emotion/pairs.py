"""The pairs of one book's voices that paper 001 correlates."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from analysis.emotion.alignment import BIN, correlation
from analysis.emotion.voices import DIALOGUE, NARRATION
from annotations.models import Entity
from narrdb.emotion.reading import Spoken

WITH_DIALOGUE, WITH_CHARACTER, WITHIN = COMPARISONS = (
    "narration and dialogue",
    "narration and a character",
    "characters of one book",
)


def majors(arcs: Sequence[Spoken]) -> list[Spoken]:
    return [one for one in arcs if one.character and one.character.rank == Entity.Rank.MAJOR]


def correlations(arcs: Sequence[Spoken], width: float = BIN) -> Iterator[dict[str, object]]:
    by_kind = {one.voice.kind: one for one in arcs}
    narration, characters = by_kind.get(NARRATION), majors(arcs)
    pairs = [
        (WITH_DIALOGUE, narration, by_kind.get(DIALOGUE)),
        *((WITH_CHARACTER, narration, one) for one in characters),
        *((WITHIN, *pair) for pair in combinations(characters, 2)),
    ]
    for comparison, first, second in pairs:
        if first and second and (rho := correlation(first.arc, second.arc, width)) is not None:
            yield {"comparison": comparison, "first": first.name, "second": second.name, "rho": rho}
