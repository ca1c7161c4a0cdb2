"""The passages of which each network is made. An edge's weight is how many it has."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from analysis.spans import Span


class Appearance(NamedTuple):
    offset: int
    entity: int


class Contact(NamedTuple):
    source: int
    target: int
    span: Span


@dataclass(frozen=True)
class Star:
    """A place, and the characters who are named before the next one is."""

    place: int
    span: Span
    characters: dict[int, int]  # where each is first named


def stars(places: Sequence[Appearance], people: Sequence[Appearance], end: int) -> list[Star]:
    """Paper 004's encoder. Both lists are in reading order."""
    spans = map(Span._make, pairwise([*(place.offset for place in places), end]))
    return [star(place.entity, span, people) for place, span in zip(places, spans, strict=True)]


def star(place: int, span: Span, people: Sequence[Appearance]) -> Star:
    return Star(place, span, present(span, people))


def present(span: Span, people: Sequence[Appearance]) -> dict[int, int]:
    first, end = (bisect_left(people, (offset,)) for offset in span)
    found: dict[int, int] = {}
    for offset, who in people[first:end]:
        found.setdefault(who, offset)
    return found


def spokes(found: Iterable[Star]) -> Iterator[Contact]:
    for one in found:
        for who, offset in one.characters.items():
            yield Contact(one.place, who, Span(one.span.start, max(offset, one.span.start + 1)))


def conversation(turns: Iterable[tuple[Span, int | None, int | None]]) -> Iterator[Contact]:
    """Each turn, with its speaker and its addressee, joins the two."""
    for span, speaker, addressee in turns:
        if speaker is not None and addressee is not None and speaker != addressee:
            yield Contact(min(speaker, addressee), max(speaker, addressee), span)


def co_presence(scenes: Iterable[Span], people: Sequence[Appearance]) -> Iterator[Contact]:
    for scene in scenes:
        for pair in combinations(sorted(present(scene, people)), 2):
            yield Contact(*pair, scene)


def weights(contacts: Iterable[Contact]) -> Counter[tuple[int, int]]:
    return Counter((contact.source, contact.target) for contact in contacts)
