"""Turns inside turns: cut each round those that it holds, and apply people's overrides to them."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from analysis.document.spans import Span, hull, overlapping, trim
from analysis.document.turns import LETTER, SPEECH, Turn, inside
from analysis.quotations.cues import LETTER_OR_DIGIT

MARKS = "\"“”„'‘’‚`«»‹›「」『』"
_CLOSING = re.compile(rf"[\s{MARKS}]*")
# Read backwards. A dash opens speech only after a space; otherwise it ends the word before it.
_OPENING = re.compile(rf"(?:[\s{MARKS}]|[—–―-]+(?=\s))*")
_NEW_PARAGRAPH = re.compile(r"\n\s*\n")


class TurnOverride(NamedTuple):
    """A part of the text, and all the speech in it, which is one turn or none."""

    region: Span
    speech: tuple[Span, ...]
    depth: int = 0  # how many of the turns round the region it lies inside, and leaves whole
    kind: str = ""  # by default that of the turns which it mostly replaces


class Node(NamedTuple):
    """A turn, which need not be cut yet, and the turns directly inside it."""

    turn: Turn
    inner: list["Node"]


def flatten(text: str, nodes: Iterable[Node], depth: int = 0) -> list[Turn]:
    """Return all the turns in order, each with its depth, and cut round the turns inside it.

    A turn that is left with no word of its own gives way to those inside it.
    """
    turns: list[Turn] = []
    for turn, inner in nodes:
        held = flatten(text, inner, depth + 1)
        taken = sorted(stretch for one in held for stretch in one.stretches)
        if not held:
            turns.append(Turn(turn.stretches, depth, turn.kind))
        elif own := tuple(piece for one in turn.stretches for piece in _cut(text, one, taken)):
            frame = hull([turn.span, *taken])
            turns += [Turn(own, depth, turn.kind, frame), *held]
        else:
            turns += [replace(one, depth=one.depth - 1) for one in held]
    return turns


def apply_overrides(
    detected: Sequence[Turn], overrides: Iterable[TurnOverride], text: str
) -> list[Turn]:
    """Return the turns in order, after each override has replaced the speech that it touches.

    The turns inside those that it replaces stay, if they lie within its speech. `text` is the
    book's, by which the quotation marks of inner turns are left out of a tale's own stretches.
    """
    nodes = _tree(detected)
    for override in overrides:
        _override(text, nodes, TurnOverride(*override))
    return flatten(text, nodes)


def at_depth(text: str, turns: Sequence[Turn], depth: int) -> dict[int, Turn]:
    """Return by index the turns that make up the conversation at one depth, which letters do not.

    A tale has all of its text again, so these turns hold no others.
    """
    found = {}
    for index, turn in enumerate(turns):
        if turn.depth == depth and turn.kind != LETTER:
            held = (one for inner in inside(turns, index) for one in turns[inner].stretches)
            whole = uncut(text, turn, held) if turn.frame else turn
            found[index] = replace(whole, frame=None)
    return found


def uncut(text: str, turn: Turn, freed: Iterable[Span]) -> Turn:
    """Return the turn with the text of turns that were inside it, and with their marks."""
    own = set(turn.stretches)
    joined: list[Span] = []
    is_open = False
    for stretch in sorted([*own, *freed]):
        start, end = stretch
        if is_freed := stretch not in own:
            start -= start > turn.span.start and _is_mark(text, start - 1)
            end += end < turn.span.end and _is_mark(text, end)
        gap = Span(joined[-1].end if joined else 0, start)
        is_near = not _has_words(text, gap) and not _NEW_PARAGRAPH.search(text, *gap)
        if joined and (start < gap.start or ((is_open or is_freed) and is_near)):
            joined[-1] = Span(joined[-1].start, max(end, gap.start))
        else:
            joined.append(Span(start, end))
        is_open = is_freed
    return replace(turn, stretches=tuple(joined), frame=turn.span)


def _tree(turns: Iterable[Turn]) -> list[Node]:
    levels: list[list[Node]] = [[]]
    for turn in turns:
        node = Node(turn, [])
        levels[turn.depth].append(node)
        levels[turn.depth + 1 :] = [node.inner]
    return levels[0]


def _override(text: str, nodes: list[Node], override: TurnOverride) -> list[Span]:
    """Change the nodes in place, and return the stretches of the turns that were replaced."""
    region, speech, depth, kind = override
    first = bisect_right(nodes, region.start, key=lambda node: node.turn.span.end)
    end = bisect_left(nodes, region.end, key=lambda node: node.turn.span.start)
    touched = nodes[first:end]
    if len(touched) == 1:
        ((turn, inner),) = touched
        if _holds(touched[0], region, depth):
            freed = _override(text, inner, override._replace(depth=depth - 1))
            nodes[first] = Node(uncut(text, turn, freed), inner)
            return []
        if turn.stretches == speech and kind in ("", turn.kind):
            return []

    fresh = [_replacement(touched, speech, kind)] if speech else []
    # Stretches with an override between them can no longer share a turn.
    if touched:
        fresh[:0] = _remainder(text, touched[0], Span(touched[0].turn.span.start, region.start))
        fresh += _remainder(text, touched[-1], Span(region.end, touched[-1].turn.span.end))
    nodes[first:end] = fresh
    return [one for turn in flatten(text, touched) for one in turn.stretches]


def _holds(node: Node, region: Span, depth: int) -> bool:
    """Whether an override is about the turns inside this one. It may be older than they are."""
    span = node.turn.span
    is_inner = depth > 0 or any(one.turn.span.covers(region) for one in node.inner)
    return is_inner and span != region and span.covers(region)


def _replacement(touched: Sequence[Node], speech: tuple[Span, ...], kind: str) -> Node:
    """The speech as a turn, which is a tale if it mostly was one, and keeps the turns in that."""
    span = hull(speech)
    shares = Counter[str]()
    for turn, _ in touched:
        shares[turn.kind] += turn.span.overlap(span)
    kind = kind or next((one for one in shares if 2 * shares[one] > span.end - span.start), SPEECH)
    inner = (one for node in touched for one in node.inner)
    held = [one for one in inner if span.covers(one.turn.span)]
    return Node(Turn(speech, kind=kind), held)


def _remainder(text: str, node: Node, kept: Span) -> list[Node]:
    """What is left of a turn in a span: whole stretches of speech, or all of a tale's text."""
    turn = node.turn
    inner = [one for one in node.inner if kept.covers(one.turn.span)]
    own = [one for one in turn.stretches if kept.covers(one)]
    if turn.kind != SPEECH or node.inner:
        broken = flatten(text, (one for one in node.inner if not kept.covers(one.turn.span)))
        whole = uncut(text, turn, [one for each in broken for one in each.stretches])
        clipped = (one.clipped(kept) for one in whole.stretches if one.overlap(kept))
        own = [trim(text, one) for one in clipped if _has_words(text, one)]
    if not own:
        return inner
    frame = hull([*own, *(one.turn.span for one in inner)])
    return [Node(Turn(tuple(own), kind=turn.kind, frame=frame), inner)]


def _cut(text: str, stretch: Span, taken: Sequence[Span]) -> Iterator[Span]:
    """The parts of the stretch that lie outside the sorted `taken` and their marks."""
    held = [taken[index] for index in overlapping(taken, stretch)]
    starts = [stretch.start, *(one.end for one in held)]
    ends = [*(one.start for one in held), stretch.end]
    for index, (left, right) in enumerate(zip(starts, ends, strict=True)):
        start = left + _matched(_CLOSING, text[left:right]) if index else left
        end = right - _matched(_OPENING, text[left:right][::-1]) if index < len(held) else right
        if not held or _has_words(text, Span(start, end)):
            yield Span(start, end)


def _matched(pattern: re.Pattern[str], text: str) -> int:
    return match.end() if (match := pattern.match(text)) else 0


def _has_words(text: str, span: Span) -> bool:
    return LETTER_OR_DIGIT.search(text, *span) is not None


def _is_mark(text: str, offset: int) -> bool:
    return text.startswith(tuple(MARKS), offset)
