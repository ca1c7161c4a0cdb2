"""Cut a book's body into chunks of word pieces, between words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from analysis.document.masking import Compact
from analysis.document.spans import Span

CHUNK_TOKENS = 128  # the model's start and end markers count
_MARKERS = 2
# The tokenizer needs about 100 bytes a character, so a long book goes through it in blocks.
_BLOCK_CHARACTERS = 100_000
_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class Pieces:
    """Consecutive word pieces: their ids, and their spans in the book, one row each."""

    ids: NDArray[np.int64]
    offsets: NDArray[np.int64]
    begins_word: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> "Pieces":
        return Pieces(self.ids[part], self.offsets[part], self.begins_word[part])

    def __add__(self, other: "Pieces") -> "Pieces":
        return Pieces(
            np.concatenate([self.ids, other.ids]),
            np.concatenate([self.offsets, other.offsets]),
            np.concatenate([self.begins_word, other.begins_word]),
        )

    @property
    def span(self) -> Span:
        return Span(int(self.offsets[0, 0]), int(self.offsets[-1, 1]))


def cut_chunks(
    tokenizer: Tokenizer, text: str, body: Span, *, tokens: int = CHUNK_TOKENS
) -> Iterator[Pieces]:
    """Yield the body's chunks in order, each as long as it can be.

    A chunk that began inside a word would embed differently from its own text.
    """
    room = tokens - _MARKERS
    pending = tokenize(tokenizer, text, Span(0, 0))
    for block in _blocks(text, body):
        pending += tokenize(tokenizer, text, block)
        while len(pending) > room:
            cut = _last_cut(text, pending, room)
            yield pending[:cut]
            pending = pending[cut:]
    if len(pending):
        yield pending


def _blocks(text: str, body: Span) -> Iterator[Span]:
    start = body.start
    while start < body.end:
        end = min(body.end, start + _BLOCK_CHARACTERS)
        if space := _SPACE.search(text, end, min(body.end, end + _BLOCK_CHARACTERS)):
            end = space.start()
        yield Span(start, end)
        start = end


def tokenize(tokenizer: Tokenizer, text: str, block: Span) -> Pieces:
    """Return the word pieces of that part of the text, without the model's markers."""
    compact = Compact(text[block.start : block.end])
    encoding = tokenizer.encode(compact.text, add_special_tokens=False)
    return Pieces(
        np.array(encoding.ids, dtype=np.int64),
        compact.outward(np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2)) + block.start,
        np.diff(np.array(encoding.word_ids, dtype=np.int64), prepend=-1) != 0,
    )


def _last_cut(text: str, pieces: Pieces, room: int) -> int:
    """The last white space that leaves at most `room` pieces; failing that, punctuation."""
    starts = [cut for cut in range(room, 0, -1) if pieces.begins_word[cut]]
    spaced = (cut for cut in starts if text[pieces.offsets[cut, 0] - 1].isspace())
    return next(spaced, starts[0] if starts else room)
