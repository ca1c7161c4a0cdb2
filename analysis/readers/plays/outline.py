"""Turn a play's acts and scenes into sections."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from analysis.document.spans import Span
from analysis.readers.document import Section, Speech


class Division(NamedTuple):
    """An act, a scene or a prologue."""

    start: int
    title: str
    part: str = ""
    place: str = ""
    within: str = ""  # the title of the division that holds it


def sections(
    divisions: Sequence[Division], speeches: Sequence[Speech], end: int
) -> tuple[Section, ...]:
    """An act's heading joins its first scene, unless somebody speaks between the two."""
    starts = [speech.stretches[0].start for speech in speeches]
    found = []
    opened: Division | None = None
    for division, following in zip(divisions, [*divisions[1:], None], strict=False):
        stop = following.start if following else end
        is_silent = bisect_left(starts, division.start) == bisect_left(starts, stop)
        if is_silent and following and following.within == division.title:
            opened = opened or division
            continue
        title = ", ".join(filter(None, [division.within, division.title]))
        span = Span((opened or division).start, stop)
        if span.end > span.start:
            place = division.place or (opened.place if opened else "")
            found.append(Section(title, span, division.part, place))
        opened = None
    return tuple(found)
