"""Chapters with no number, known because a list of contents names them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from analysis.document.spans import Span
from analysis.readers.document import Section, one_line
from analysis.readers.front_matter import CONTENTS, bare

_LABEL = re.compile(
    rf"^[^\w\n]{{0,80}}+_?(?:{CONTENTS})[_.:*# ]{{0,9}}$", re.IGNORECASE | re.MULTILINE
)
_LINE = re.compile(r"\S[^\n]*+")
# A line to itself, after a blank one. It is no longer than a line of wrapped text.
_ALONE = re.compile(r"\n[^\S\n]*+\n[^\S\n]*+(\S[^\n]{0,99}+)(?=\n[^\S\n]*+\n)")
_ORDINAL = re.compile(r"\A(?:\d{1,3}|[IVXLC]{1,7})(?:[.)]\s+|\s\s+)(?=\S)")
_PAGE = re.compile(r" (?:\d{1,4}|[ivx]{1,5})\Z")
# A list comes after the title page and perhaps a preface.
_LATEST_LIST = 50_000
# A large collection of fables or poems has a few hundred titles.
_MOST_ENTRIES = 1_000
_LONGEST_ENTRY = 120


def titled_chapters(text: str, body: Span) -> tuple[tuple[Section, ...], list[Span]]:
    """The chapters and the list's entries, if at least half of those come again as headings."""
    label = _LABEL.search(text, body.start, min(body.end, body.start + _LATEST_LIST))
    entries = list(_entries(text, Span(label.end(), body.end))) if label else []
    if not entries:
        return (), []
    places: dict[str, list[Span]] = {}
    for line in _ALONE.finditer(text, entries[0][1].end, body.end):
        if line[1][0] not in '“"‘«' or line[1].isupper():
            places.setdefault(_key(line[1]), []).append(Span(*line.span(1)))
    headings: list[Span] = []
    last_listed = 0
    for index, (key, _) in enumerate(entries):
        later = places.get(key) or places.get(_PAGE.sub("", key), [])
        after = headings[-1] if headings else entries[-1][1]
        if (found := bisect_left(later, Span(after.end, 0))) < len(later):
            headings.append(later[found])
            last_listed = index
    if len(headings) < 2 or len(headings) * 2 <= last_listed:
        return (), []
    ends = [*(heading.start for heading in headings[1:]), body.end]
    sections = tuple(
        Section(one_line(text[heading.start : heading.end]).strip("_*# "), Span(heading.start, end))
        for heading, end in zip(headings, ends, strict=True)
    )
    return sections, [span for _, span in entries[: last_listed + 1]]


def _entries(text: str, rest: Span) -> Iterator[tuple[str, Span]]:
    """The lines after the label, until one is repeated as a heading or running text begins."""
    seen: set[str] = set()
    for line in islice(_LINE.finditer(text, *rest), _MOST_ENTRIES):
        key = _key(line[0])
        if key in seen or len(key) > _LONGEST_ENTRY:
            return
        if key:
            seen |= {key, _PAGE.sub("", key)}
            yield key, Span(*line.span())


def _key(line: str) -> str:
    return bare(_ORDINAL.sub("", line))
