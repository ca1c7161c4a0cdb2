"""Major, intermediate and minor characters, as paper 001 divides them."""

from collections.abc import Sequence

import numpy as np

from analysis.document.turns import Turn
from analysis.document.words import Words

_MAJOR_SHARE = 0.1
_MAJOR_TURNS = 100
_INTERMEDIATE_TURNS = 35


def rank(turns: int, share_of_dialogue: float) -> str:
    """Major with a tenth of the dialogue or 100 turns; otherwise minor with fewer than 35."""
    if share_of_dialogue >= _MAJOR_SHARE or turns >= _MAJOR_TURNS:
        return "major"
    return "intermediate" if turns >= _INTERMEDIATE_TURNS else "minor"


def rank_all(
    characters: int, speakers: Sequence[int | None], turns: Sequence[Turn], words: Words
) -> list[str]:
    """The rank of each character, given each turn's speaker."""
    who = np.array([characters if one is None else one for one in speakers], dtype=np.int64)
    edges = np.searchsorted(words.starts, [span for turn in turns for span in turn.stretches])
    lengths = np.diff(edges.reshape(-1, 2))[:, 0]
    by_stretch = np.repeat(who, [len(turn.stretches) for turn in turns])
    spoken = np.bincount(by_stretch, lengths, minlength=characters)
    counts = np.bincount(who, minlength=characters)
    return [rank(counts[one], spoken[one] / max(1, spoken.sum())) for one in range(characters)]
