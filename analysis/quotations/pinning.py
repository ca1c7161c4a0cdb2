"""Keep the turns that people have labelled, whatever the detector finds."""

from bisect import bisect_left
from collections.abc import Sequence

from analysis.quotations.turns import Turn
from analysis.spans import Span, overlapping


def with_pinned(detected: Sequence[Turn], pinned: Sequence[Turn]) -> list[Turn]:
    """The pinned turns, and the detected speech that lies clear of them, in order.

    Where two pinned turns overlap, the later in `pinned` wins.
    """
    turns: list[Turn] = []
    spans: list[Span] = []
    for turn in reversed(pinned):
        if next(overlapping(spans, turn.span), None) is None:
            spans.insert(bisect_left(spans, turn.span), turn.span)
            turns.append(turn)
    for turn in detected:
        # Stretches with a pinned turn between them can no longer share a turn.
        parts: dict[int, list[Span]] = {}
        for stretch in turn.stretches:
            if next(overlapping(spans, stretch), None) is None:
                parts.setdefault(bisect_left(spans, stretch), []).append(stretch)
        turns.extend(Turn(tuple(part)) for part in parts.values())
    return sorted(turns, key=lambda turn: turn.span)
