"""What the int8 and the reference encoder share: chunk vectors, and token states by word."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from analysis.document.arrays import Floats, Ints
from analysis.document.spans import Span
from analysis.document.words import Words
from analysis.encoder.chunks import CHUNK_TOKENS, Pieces, cut_chunks, tokenize

LAYERS = 3  # whose token states are given out
CHUNKS_AT_ONCE = 64  # keeps every core busy while a block is parsed, in 40 MB of token states


@dataclass(frozen=True)
class EncodedChunk:
    """A chunk's word pieces, with its unit vector and their token states."""

    pieces: Pieces
    vector: Floats
    states: Floats  # word pieces x LAYERS x dimensions, without the markers

    @property
    def span(self) -> Span:
        return self.pieces.span


class TextEncoder(Protocol):
    """Any model that gives a text a vector: all that search, axes and categories need."""

    @property
    def backend(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Floats: ...

    def __hash__(self) -> int: ...  # so that vectors can be cached by their encoder


class Encoder(ABC):
    """A language's own encoder: a mean-pooled BERT whose token states the trained heads read."""

    def __init__(self, model: str, folder: Path) -> None:
        self.model = model
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # A book that prints "[SEP]" means those five characters.
        self.tokenizer.encode_special_tokens = True
        self._start, self._end = self.tokenizer.encode("").ids
        settings = json.loads((folder / "sentence_bert_config.json").read_text(encoding="utf-8"))
        self._longest = settings["max_seq_length"]  # where sentence-transformers cuts its input

    @property
    @abstractmethod
    def backend(self) -> str:
        """How the model is run, for the provenance of results."""

    @abstractmethod
    def _forward(self, inputs: Iterable[NDArray[np.int64]]) -> Iterator[Floats]:
        """For each sequence of ids, its states: tokens x LAYERS x dimensions."""

    def read(self, text: str, body: Span, *, tokens: int = CHUNK_TOKENS) -> Iterator[EncodedChunk]:
        """Stream the body's chunks. A novel's token states are 500 MB, so do not keep them."""
        chunks, ahead = tee(cut_chunks(self.tokenizer, text, body, tokens=tokens))
        outputs = self._forward(self._marked(pieces.ids) for pieces in ahead)
        for pieces, states in zip(chunks, outputs, strict=True):
            yield EncodedChunk(pieces, _pooled([states]), states[1:-1])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text: the mean of its tokens' last states.

        For a text that fits the model's window, that is sentence-transformers' vector. A longer
        one is not cut as it is there, but read in equal windows.
        """
        return np.array([one.vector for one in self.read_each(texts)], dtype=np.float32)

    def read_each(self, texts: Iterable[str]) -> Iterator[EncodedChunk]:
        """Stream each text as one chunk, read apart from the others, with `embed`'s vector."""
        each, ahead = tee(tokenize(self.tokenizer, text, Span(0, len(text))) for text in texts)
        outputs = self._forward(chain.from_iterable(self._windows(one.ids) for one in ahead))
        for pieces in each:
            windows = list(islice(outputs, len(self._windows(pieces.ids))))
            states = np.concatenate([window[1:-1] for window in windows])
            yield EncodedChunk(pieces, _pooled(windows), states)

    def _windows(self, ids: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        count = math.ceil(len(ids) / (self._longest - 2)) or 1
        return list(map(self._marked, np.array_split(ids, count)))

    def _marked(self, ids: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
        return np.concatenate([[self._start], np.asarray(ids, dtype=np.int64), [self._end]])


@dataclass(frozen=True)
class WordBlock:
    """Some whole sentences, with a token state for each word."""

    words: Words
    states: Floats  # words x LAYERS x dimensions, from the first piece of each word


def kept_layers(depth: int) -> tuple[int, ...]:
    """Return the layers whose states are given out: the embeddings, the middle and the last."""
    return 0, depth // 2, depth


def unit(vectors: NDArray[np.floating]) -> Floats:
    """Return each vector scaled to length 1; a zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)


def word_blocks(parts: Iterable[Words], chunks: Iterable[EncodedChunk]) -> Iterator[WordBlock]:
    """Regroup the chunks' token states by the words of each parsed part.

    All of `chunks` is consumed. There are no blocks if it is empty.
    """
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
        yield WordBlock(words, states)
    for _ in chunks:
        pass


def _pooled(windows: Iterable[Floats]) -> Floats:
    return unit(np.sum([states[:, -1].sum(axis=0) for states in windows], axis=0))


def _fill(states: Floats, starts: Ints, chunk: EncodedChunk, done: int) -> int:
    """Copy the states of those words, from `done` on, that begin before the chunk ends."""
    end = int(np.searchsorted(starts, chunk.span.end))
    pieces = np.searchsorted(chunk.pieces.offsets[:, 1], starts[done:end], side="right")
    states[done:end] = chunk.states[pieces]
    return end
