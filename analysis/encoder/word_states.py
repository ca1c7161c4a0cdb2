"""Token states regrouped from chunks of word pieces into blocks of whole sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from analysis.document.arrays import Floats, Ints
from analysis.document.words import Words
from analysis.encoder.base import EncodedChunk


@dataclass(frozen=True)
class Block:
    words: Words
    states: Floats  # words x LAYERS x dimensions, from the first piece of each word


def word_blocks(parts: Iterable[Words], chunks: Iterable[EncodedChunk]) -> Iterator[Block]:
    """All of `chunks` is consumed. There are no blocks if it is empty."""
    chunks = iter(chunks)
    # Asking for the first sets the encoder going, before the first part is parsed.
    if not (chunk := next(chunks, None)):
        return
    for words in parts:
        # The tokenizer drops control characters, which spaCy counts as words.
        states = np.zeros((len(words), *chunk.states.shape[1:]), dtype=np.float32)
        done = _fill(states, words.starts, chunk, 0)
        while done < len(words) and (following := next(chunks, None)):
            chunk = following
            done = _fill(states, words.starts, chunk, done)
        yield Block(words, states)
    for _ in chunks:
        pass


def _fill(states: Floats, starts: Ints, chunk: EncodedChunk, done: int) -> int:
    """Copy the states of those words, from `done` on, that begin before the chunk ends."""
    end = int(np.searchsorted(starts, chunk.span.end))
    pieces = np.searchsorted(chunk.pieces.offsets[:, 1], starts[done:end], side="right")
    states[done:end] = chunk.states[pieces]
    return end
