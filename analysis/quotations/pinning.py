"""Keep the turns that people have marked, whatever the detector finds."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from analysis.document.spans import Span, overlapping
from analysis.document.turns import Turn

# A part of the text, and all the speech in it, which is one turn or none.
Pin = tuple[Span, tuple[Span, ...]]


def with_pinned(detected: Sequence[Turn], pins: Iterable[Pin]) -> list[Turn]:
    """The turns in order after each pin in turn has replaced the speech that it touches."""
    turns = list(detected)
    spans = [turn.span for turn in turns]
    for region, speech in pins:
        touched = list(overlapping(spans, region))
        first = touched[0] if touched else bisect_left(spans, region)
        place = slice(first, first + len(touched))
        before, after = turns[place][:1], turns[place][-1:]
        # Stretches with a pin between them can no longer share a turn.
        parts = (
            tuple(one for turn in before for one in turn.stretches if one.end <= region.start),
            speech,
            tuple(one for turn in after for one in turn.stretches if one.start >= region.end),
        )
        fresh = [Turn(part) for part in parts if part]
        turns[place] = fresh
        spans[place] = [turn.span for turn in fresh]
    return turns
