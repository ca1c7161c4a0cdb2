"""Token states regrouped from chunks of word pieces into blocks of whole sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from analysis.encoder.base import EncodedChunk, Floats
from analysis.syntax.words import Words

_BLOCK_WORDS = 4096  # 19 MB of states


@dataclass(frozen=True)
class Block:
    first: int  # the index of its first word
    states: Floats  # words x LAYERS x dimensions, from the first piece of each word

    @property
    def words(self) -> range:
        return range(self.first, self.first + len(self.states))


def sentence_windows(words: Words, part: range, size: int) -> Iterator[range]:
    """`part` cut into runs of at most `size` words, between sentences where possible."""
    start = part.start
    while start < part.stop:
        end = min(start + size, part.stop)
        if end < part.stop:
            sentence_start = int(np.searchsorted(words.sentences, words.sentences[end]))
            end = sentence_start if sentence_start > start else end
        yield range(start, end)
        start = end


def word_blocks(words: Words, chunks: Iterable[EncodedChunk]) -> Iterator[Block]:
    """Every word's states, in order. All of `chunks` is consumed."""
    windows = sentence_windows(words, range(len(words)), _BLOCK_WORDS)
    window = next(windows, None)
    pending: list[Floats] = []
    done = 0
    for states in _by_chunk(words, chunks):
        pending.append(states)
        done += len(states)
        while window and done >= window.stop:
            joined = np.concatenate(pending)
            yield Block(window.start, joined[: len(window)])
            pending = [joined[len(window) :]]
            window = next(windows, None)


def _by_chunk(words: Words, chunks: Iterable[EncodedChunk]) -> Iterator[Floats]:
    done = 0
    chunk = None
    for chunk in chunks:
        end = int(np.searchsorted(words.starts, chunk.span.end))
        pieces = np.searchsorted(chunk.pieces.offsets[:, 1], words.starts[done:end], side="right")
        yield chunk.states[pieces]
        done = end
    if chunk and done < len(words):
        # The tokenizer drops control characters, which spaCy counts as words.
        yield np.zeros((len(words) - done, *chunk.states.shape[1:]), dtype=np.float32)
