"""Find the co-occurrences of characters and places that make each network's edges."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

from analysis.document.spans import Span

# Set on PDNC's held-back novels, whose annotators count everybody in a conversation as addressed.
_TURN_WINDOW = 3  # turns
_PAUSE = 300  # characters of narration, which end an exchange
_LIKELY = 0.5  # a less likely speaker would make more false edges than true ones


class SpeechTurn(NamedTuple):
    span: Span
    speaker: int | None
    addressee: int | None
    confidence: float = 1
    within: tuple[int, ...] = ()  # tells apart the tales and letters that turns lie in


class Appearance(NamedTuple):
    offset: int
    entity: int


class Cooccurrence(NamedTuple):
    """Two nodes that occur together in a span. It adds 1 to the weight of their edge."""

    source: int
    target: int
    span: Span
    passage: int  # the same for all cooccurrences of one star, exchange or scene


@dataclass(frozen=True)
class Star:
    """A place, and the characters who are named before the next one is."""

    place: int
    span: Span
    characters: dict[int, int]  # where each is first named


def stars(places: Sequence[Appearance], people: Sequence[Appearance], end: int) -> list[Star]:
    """Return a star for each mention of a place (Bleiweiss, 2023). The lists are in text order."""
    spans = map(Span._make, pairwise([*(place.offset for place in places), end]))
    return [star(place.entity, span, people) for place, span in zip(places, spans, strict=True)]


def star(place: int, span: Span, people: Sequence[Appearance]) -> Star:
    return Star(place, span, present(span, people))


def stars_within(found: Iterable[Star], part: Span, people: Sequence[Appearance]) -> list[Star]:
    """Return the stars that overlap a part of the book, with only their characters in it.

    A star that began earlier still gives its place, but only if somebody appears there.
    """
    inside = (one for one in found if one.span.overlap(part))
    clipped = ((one, star(one.place, one.span.clipped(part), people)) for one in inside)
    return [new for old, new in clipped if new.characters or new.span.start == old.span.start]


def present(span: Span, people: Sequence[Appearance]) -> dict[int, int]:
    """Return the characters who appear in the span, with each one's first offset there."""
    first, end = (bisect_left(people, (offset,)) for offset in span)
    found: dict[int, int] = {}
    for offset, who in people[first:end]:
        found.setdefault(who, offset)
    return found


def star_edges(found: Iterable[Star]) -> Iterator[Cooccurrence]:
    """Join each star's place to each of its characters."""
    for one in found:
        for who, offset in one.characters.items():
            span = Span(one.span.start, max(offset, one.span.start + 1))
            yield Cooccurrence(one.place, who, span, one.span.start)


def conversation(turns: Sequence[SpeechTurn]) -> Iterator[Cooccurrence]:
    """Join each turn's speaker to its addressee, and to the others who speak round it.

    Those who speak inside a tale are not in conversation with those who hear it told.
    """
    turns = sorted(turns, key=lambda turn: turn.within)
    pauses = (
        after.span.start - before.span.end > _PAUSE or after.within != before.within
        for before, after in pairwise(turns)
    )
    exchanges = list(accumulate(pauses, initial=0))
    speakers = [turn.speaker if turn.confidence > _LIKELY else None for turn in turns]
    for place, (turn, speaker) in enumerate(zip(turns, speakers, strict=True)):
        near = range(max(0, place - _TURN_WINDOW), min(len(turns), place + _TURN_WINDOW + 1))
        hearers = {turn.addressee, *(speakers[i] for i in near if exchanges[i] == exchanges[place])}
        for hearer in hearers - {speaker}:
            if speaker is not None and hearer is not None:
                pair = min(speaker, hearer), max(speaker, hearer)
                yield Cooccurrence(*pair, turn.span, exchanges[place])


def turns_within(
    turns: Iterable[SpeechTurn], part: Span, people: Sequence[Appearance]
) -> list[SpeechTurn]:
    """Return the turns that overlap a part of the book, less any addressee absent from it."""
    inside = [turn for turn in turns if turn.span.overlap(part)]
    here = {*present(part, people), *(turn.speaker for turn in inside)}
    return [
        turn._replace(
            span=turn.span.clipped(part),
            addressee=turn.addressee if turn.addressee in here else None,
        )
        for turn in inside
    ]


def co_presence(scenes: Iterable[Span], people: Sequence[Appearance]) -> Iterator[Cooccurrence]:
    """Join every two characters who appear in the same scene."""
    for scene in scenes:
        for pair in combinations(sorted(present(scene, people)), 2):
            yield Cooccurrence(*pair, scene, scene.start)


def weights(cooccurrences: Iterable[Cooccurrence]) -> Counter[tuple[int, int]]:
    """Count the co-occurrences of each pair of nodes."""
    return Counter((one.source, one.target) for one in cooccurrences)
