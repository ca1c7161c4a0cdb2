"""Lists of contents, known by their headings: crowded together, and met again with text between."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from analysis.readers.headings import Heading, Kind

# An entry may carry a summary of several lines.
_LONGEST_ENTRY = 700
# How much longer chapters must be than entries, so that two parts of short chapters are no list.
_CONTRAST = 3
# Two crowded headings are as likely to be a short chapter and a long one.
_FEWEST_SURE_ENTRIES = 3


def contents_entries(headings: Sequence[Heading], end: int) -> set[int]:
    """The indices of the headings that are entries in a list, before the chapters or after them."""
    starts = [*(heading.span.start for heading in headings), end]
    gaps = [start - heading.span.end for heading, start in zip(headings, starts[1:], strict=True)]
    return _listed_before(headings, gaps) | _listed_after(headings, gaps)


def _key(heading: Heading) -> tuple[bool, int]:
    """A list may say `IV.` where the text says `CHAPTER FOUR`."""
    return heading.kind is Kind.PART, heading.number


def _listed_before(headings: Sequence[Heading], gaps: list[int]) -> set[int]:
    repeats = _next_repeats(headings)
    text_before = [0, *accumulate(gaps)]
    long_before = [0, *accumulate(gap > _LONGEST_ENTRY for gap in gaps)]

    def mean_gap(first: int, stop: int) -> float:
        return (text_before[stop] - text_before[first]) / (stop - first)

    entries: set[int] = set()
    for first, repeat in sorted(repeats.items()):
        stop = _back_to_opening(headings, first, repeat)
        count = stop - first
        # A preface may follow the last entry, so its gap says nothing.
        crowded_until = stop - 1 if count >= _FEWEST_SURE_ENTRIES else stop
        if first in entries or count < 2 or long_before[crowded_until] > long_before[first]:
            continue
        if mean_gap(stop, len(gaps)) > _CONTRAST * mean_gap(first, stop - 1):
            entries.update(range(first, stop))
    return entries


def _next_repeats(headings: Sequence[Heading]) -> dict[int, int]:
    """For each heading that could open a list, the next one with its number."""
    places: dict[tuple[bool, int], list[int]] = {}
    for index, heading in enumerate(headings):
        if heading.number in (0, 1):
            places.setdefault(_key(heading), []).append(index)
    return {first: repeat for indices in places.values() for first, repeat in pairwise(indices)}


def _back_to_opening(headings: Sequence[Heading], first: int, index: int) -> int:
    """Steps back over a prologue or `BOOK ONE` that opens the text but is not in the list."""
    while index > first and _key(headings[index - 1]) in ((True, 0), (True, 1)):
        index -= 1
    return index


def _listed_after(headings: Sequence[Heading], gaps: list[int]) -> set[int]:
    first = max(0, len(gaps) - 1)
    while first > 0 and gaps[first - 1] <= _LONGEST_ENTRY:
        first -= 1
    # The last chapter may be short enough to look like one of the entries.
    while first < len(headings) and headings[first].number not in (0, 1):
        first += 1
    earlier = {_key(heading) for heading in headings[:first]}
    listed = headings[first:]
    if len(listed) >= _FEWEST_SURE_ENTRIES and all(_key(entry) in earlier for entry in listed):
        return set(range(first, len(gaps)))
    return set()
