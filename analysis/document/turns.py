"""Turns of speech, and where they lie among a book's words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from analysis.document.spans import Span
from analysis.document.words import Words

Indices = NDArray[np.int64]
SPEECH, TALE, LETTER = TURN_KINDS = ("speech", "tale", "letter")


@dataclass(frozen=True)
class Turn:
    """Stretches of speech, without their marks, that only narration or a new paragraph divides."""

    stretches: tuple[Span, ...]
    depth: int = field(default=0, repr=False)  # how many other turns hold it
    kind: str = field(default=SPEECH, repr=False)
    # The whole extent of a turn that holds others, round which its own stretches are cut.
    frame: Span | None = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        return self.frame or Span(self.stretches[0].start, self.stretches[-1].end)


def inside(turns: Sequence[Turn], index: int) -> range:
    """Return the indices of the turns that this one holds, at any depth."""
    later = (at for at in range(index + 1, len(turns)) if turns[at].depth <= turns[index].depth)
    return range(index + 1, next(later, len(turns)))


def innermost(turns: Sequence[Turn]) -> dict[int, Turn]:
    """Return by index the turns that are left if letters, and tales with speech, are narration."""
    return {at: turn for at, turn in enumerate(turns) if turn.kind != LETTER and not turn.frame}


def holders_of(turns: Sequence[Turn]) -> list[list[int]]:
    """Return for each of a book's turns the indices of those that hold it, outermost first."""
    chain: list[int] = []
    holders = []
    for index, turn in enumerate(turns):
        holders.append(chain[: turn.depth])
        chain[turn.depth :] = [index]
    return holders


@dataclass(frozen=True)
class TurnLayout:
    """Positions are word indices, and ends are exclusive."""

    lower: list[str]  # `Words.lower`
    turn_of: Indices  # for each word, the turn that speaks it, or -1 in narration
    stops: Indices  # `Words.stops`
    stretches: Indices  # rows of turn, start, end
    starts: Indices
    ends: Indices
    # The narration that shares a paragraph with each turn, as far as the turns beside it.
    lead_starts: Indices
    tail_ends: Indices

    def __len__(self) -> int:
        return len(self.starts)


def lay_out(words: Words, turns: Sequence[Turn]) -> TurnLayout:
    spans = np.array([span for turn in turns for span in turn.stretches]).reshape(-1, 2)
    counts = np.array([len(turn.stretches) for turn in turns], dtype=np.int64)
    # A single mark often clings to the first word, so a word belongs where it ends.
    firsts = np.minimum(np.searchsorted(words.ends, spans[:, 0], side="right"), len(words) - 1)
    lasts = np.maximum(np.searchsorted(words.starts, spans[:, 1]), firsts + 1)
    stretches = np.column_stack([np.repeat(np.arange(len(turns)), counts), firsts, lasts])
    turn_of = np.full(len(words), -1)
    for turn, start, end in stretches.tolist():
        turn_of[start:end] = turn

    starts, ends = firsts[counts.cumsum() - counts], lasts[counts.cumsum() - 1]
    paragraphs = words.paragraphs
    opening = np.searchsorted(paragraphs, paragraphs[starts])
    closing = np.searchsorted(paragraphs, paragraphs[ends - 1], side="right")
    return TurnLayout(
        lower=words.lower,
        turn_of=turn_of,
        stops=words.stops,
        stretches=stretches,
        starts=starts,
        ends=ends,
        lead_starts=np.minimum(starts, np.maximum(opening, np.append(0, ends)[:-1])),
        tail_ends=np.maximum(ends, np.minimum(closing, np.append(starts, len(words))[1:])),
    )
