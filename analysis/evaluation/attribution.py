"""Score predicted speakers against a PDNC novel."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from analysis.corpora.pdnc import Novel
from analysis.document.turns import Turn

_BINS = 10


@dataclass(frozen=True)
class Marks:
    """One entry for each true quotation that has one speaker."""

    turns: NDArray[np.int64]  # the turn that covers most of it, or -1
    kinds: NDArray[np.str_]
    right: NDArray[np.bool_]
    mapping: dict[str, str]  # true speakers to predicted ones


def mark(novel: Novel, turns: Sequence[Turn], speakers: Sequence[str | None]) -> Marks:
    """Speakers are matched one to one, so a split or merged character costs, as does a miss."""
    owner = np.full(len(novel.text), -1)
    for index, turn in enumerate(turns):
        for start, end in turn.stretches:
            owner[start:end] = index
    scored = [one for one in novel.quotations if not one.speaker.startswith("_")]
    covering = []
    for quotation in scored:
        counts = Counter(i for start, end in quotation.stretches for i in owner[start:end].tolist())
        covering.append(counts.most_common(1)[0][0] if counts else -1)
    pairs = [
        (quotation.speaker, speakers[turn] if turn >= 0 else None)
        for quotation, turn in zip(scored, covering, strict=True)
    ]
    mapping = match_speakers(pairs)
    return Marks(
        turns=np.array(covering, dtype=np.int64),
        kinds=np.array([quotation.kind for quotation in scored], dtype=np.str_),
        right=np.array(
            [found is not None and mapping.get(true) == found for true, found in pairs], dtype=bool
        ),
        mapping=mapping,
    )


def match_speakers(pairs: Sequence[tuple[str, str | None]]) -> dict[str, str]:
    """The one-to-one map from true to predicted speakers that most pairs agree with."""
    counts = Counter((true, found) for true, found in pairs if found is not None)
    if not counts:
        return {}
    rows, columns = sorted({true for true, _ in counts}), sorted({found for _, found in counts})
    table = np.array([[counts[true, found] for found in columns] for true in rows])
    chosen = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return {rows[row]: columns[column] for row, column in chosen if table[row, column]}


def calibration_error(confidences: NDArray[np.floating], right: NDArray[np.bool_]) -> float:
    """The sum over ten equal bins of their share x |accuracy - mean confidence|."""
    bins = np.minimum((confidences * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, right - confidences)).sum() / len(right))
