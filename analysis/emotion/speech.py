"""Rate the emotion of speech by its own words, apart from the narration round it.

In the book's pass a word gets the rating of its whole sentence, tag included, so "said she
angrily" would count as something that she said.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Floats
from analysis.document.masking import Compact
from analysis.document.turns import Turn
from analysis.emotion.contextual import Numbers, rate_sentences
from analysis.encoder.base import EncodedChunk, Encoder
from analysis.learning.weights import Weights

_PIECES_AT_ONCE = 500  # a call for each short turn would cost more than its arithmetic
_WORD = re.compile(r"[^\W_]+|[^\w\s]")
# Not after a title such as "Mr." or "M.", nor where the sentence goes on in lower case.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-HJ-Z])(?<!\b(?:Mr|Dr|St))(?<!\bMrs)[.!?…][\"'’”»)_]*+\s++(?=[\W_]{0,5}[^\W_a-zà-ÿ])"
)


@dataclass(frozen=True)
class SentenceRatings:
    """The ratings of a turn's words, each in force from its offset in those words to the next."""

    offsets: NDArray[np.int64]  # the first is 0
    ratings: NDArray[np.float16]  # valence, arousal and dominance

    def placed(self, turn: Turn, masked: str) -> tuple[NDArray[np.int64], NDArray[np.float16]]:
        """Return rows of start and end in the book and offset in the words, and their ratings.

        The words are the turn's readable stretches, joined by spaces. The rows cover just those.
        """
        rows = []
        first, offsets = 0, self.offsets.tolist()
        for start, end in turn.stretches:
            compact = Compact(masked[start:end])
            last = first + len(compact.text)
            cuts = [first, *(offset for offset in offsets if first < offset < last), last]
            own = np.array(list(pairwise(cuts)), dtype=np.int64)
            rows.append(np.column_stack([compact.outward(own - first) + start, own[:, 0]]))
            first = last + 1
        places = np.concatenate(rows)
        return places, self.ratings[np.searchsorted(self.offsets, places[:, 2], "right") - 1]


def read_speech(
    encoder: Encoder, weights: Weights, texts: Sequence[str]
) -> Iterator[tuple[Floats, SentenceRatings]]:
    """Yield the vector of each text, read on its own, and its ratings: NaN if it has no words."""
    batch: list[tuple[str, EncodedChunk]] = []
    pieces = 0
    for number, one in enumerate(zip(texts, encoder.read_each(texts), strict=True), start=1):
        batch.append(one)
        pieces += len(one[1].pieces)
        if pieces >= _PIECES_AT_ONCE or number == len(texts):
            yield from zip((own.vector for _, own in batch), _rate(weights, batch), strict=True)
            batch, pieces = [], 0


def _rate(weights: Weights, texts: Sequence[tuple[str, EncodedChunk]]) -> list[SentenceRatings]:
    unrated = SentenceRatings(np.zeros(1, np.int64), np.full((1, 3), np.nan, np.float16))
    offsets, sentences, states = zip(*starmap(_sentences, texts), strict=True)
    firsts = np.cumsum([0, *map(len, offsets)])
    if not firsts[-1]:
        return [unrated] * len(texts)
    own_texts = np.repeat(np.arange(len(texts)), list(map(len, sentences)))
    numbers = np.concatenate(sentences) + firsts[own_texts]
    ratings = rate_sentences(weights, np.concatenate(states), numbers, own_texts).astype(np.float16)
    return [
        SentenceRatings(own, ratings[first : first + len(own)]) if len(own) else unrated
        for own, first in zip(offsets, firsts.tolist(), strict=False)
    ]


def _sentences(text: str, encoded: EncodedChunk) -> tuple[NDArray[np.int64], Numbers, Floats]:
    """The offsets of the sentences that have words, and each word's sentence and states."""
    starts = np.array([word.start() for word in _WORD.finditer(text)], dtype=np.int64)
    pieces = np.searchsorted(encoded.pieces.offsets[:, 1], starts, side="right")
    # The tokenizer drops control characters.
    is_read = pieces < len(encoded.pieces)
    offsets = np.array([0, *(end.end() for end in _SENTENCE_END.finditer(text))])
    sentences = np.searchsorted(offsets, starts[is_read], side="right") - 1
    used, numbers = np.unique(sentences, return_inverse=True)
    return offsets[used], numbers, encoded.states[pieces[is_read]]
