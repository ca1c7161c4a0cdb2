"""Cut a run of chapters into parts of given sizes."""

from collections.abc import Sequence
from itertools import accumulate, pairwise


def cut(sizes: Sequence[int], people: int, overlap: float) -> list[range]:
    """A common part of about `overlap` of the whole, if any, then an even part for each person.

    Every part has a chapter at least, so there must be as many chapters as parts.
    """
    reached = [0, *accumulate(sizes)]
    edges = [0]
    for to_come in reversed(range(1, people + bool(overlap))):
        start = reached[edges[-1]]
        share = overlap if to_come == people else 1 / (to_come + 1)
        target = start + share * (reached[-1] - start)
        allowed = range(edges[-1] + 1, len(sizes) - to_come + 1)
        edges.append(min((abs(reached[edge] - target), edge) for edge in allowed)[1])
    return [range(start, end) for start, end in pairwise([*edges, len(sizes)])]
