"""The encoder's token states, as far as they are kept: short vectors of clauses and key words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Floats, Ints
from analysis.document.mentions import NAME, PER, Mentions
from analysis.document.turns import Indices
from analysis.document.words import TAG, Words

STATE_SIZE = 64
_STEPS = 24  # to a standard deviation, so that a byte holds five of them to either side
# What is kept is rounded to multiples of these, about 0.6 standard deviations. That loses a tenth
# of a point of speakers' accuracy, and compresses to two fifths.
_KEY_GRAIN, _CLAUSE_GRAIN = 16, 8
# Two to a standard deviation of a unit vector's numbers. Finer ones rank no better, and these
# compress to less than half.
_UNIT_STEPS = 40
_CONTENT_TAGS = [code for tag, code in TAG.items() if tag.startswith(("NN", "VB", "JJ"))]
_LIGHT_VERBS = ("be", "have", "do", "say")
_SMALL_WORD = 0.01  # its weight, which decides only in a sentence that has no content word

Bytes = NDArray[np.int8]


def quantised(vectors: NDArray[np.floating]) -> Bytes:
    """Return vectors of unit variance with one byte for each number."""
    return np.asarray((vectors * _STEPS).round().clip(-127, 127), dtype=np.int8)


def _rounded(vectors: NDArray[np.number], grain: int) -> Bytes:
    most = 127 // grain
    return np.asarray((vectors / grain).round().clip(-most, most) * grain, dtype=np.int8)


def sentence_vectors(words: Words, states: Floats) -> Bytes:
    """Return the direction of each sentence's content words, with one byte for each number.

    `states` is words x layers x dimensions. The layers count alike: the last alone is blurred by
    the rest of the chunk, and the first alone knows no context.
    """
    is_light = np.isin(words.senses, _LIGHT_VERBS)[words.lemma_ids]
    weights = np.where(np.isin(words.tags, _CONTENT_TAGS) & ~is_light, 1, _SMALL_WORD)
    cuts = np.flatnonzero(np.diff(words.sentences)) + 1
    parts = np.split(weights.astype(np.float32), cuts), np.split(states, cuts)
    sums = np.array([np.tensordot(*part, axes=1) for part in zip(*parts, strict=True)])
    sums = (sums / np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-9)).sum(axis=1)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    return np.asarray((sums / lengths * _UNIT_STEPS).round(), dtype=np.int8)


@dataclass(frozen=True)
class TokenStates:
    """The mean vector of each clause, and the vectors of the words that mentions of people hang on.

    That is a third of what a vector for each word would take. It does not depend on the turns, so
    a label on where the speech is needs no encoder.
    """

    clause_starts: Ints  # words, from 0; a clause ends with its punctuation
    clauses: Bytes
    key_words: Ints  # the heads of the mentions and the words that govern them, in order
    keys: Bytes

    @classmethod
    def of(cls, words: Words, mentions: Mentions, vectors: Bytes) -> "TokenStates":
        """Keep what is needed of `vectors`, which has a row for each word."""
        is_word = np.array([form[0].isalnum() for form in words.forms], dtype=bool)
        opens = (is_word & ~np.roll(is_word, 1)) | (np.diff(words.paragraphs, prepend=-1) != 0)
        starts = np.flatnonzero(opens).astype(np.int32)
        sums = np.add.reduceat(vectors, starts, dtype=np.int32) if len(starts) else vectors
        means = _rounded(sums / np.diff(starts, append=len(words))[:, None], _CLAUSE_GRAIN)
        heads = mentions.heads[(mentions.types == PER) | (mentions.forms == NAME)]
        keys = np.union1d(heads, words.heads[heads]).astype(np.int32)
        return cls(starts, means, keys, _rounded(vectors[keys], _KEY_GRAIN))

    @classmethod
    def blank(cls) -> "TokenStates":
        """Return states in which every word's vector is zero."""
        first, zeros = np.zeros(1, dtype=np.int32), np.zeros((1, STATE_SIZE), dtype=np.int8)
        return cls(first, zeros, first[:0], zeros[:0])

    def at(self, words: Ints) -> Floats:
        """Return the vectors of these words, with zeros for any that is no key word."""
        vectors = np.zeros((*words.shape, STATE_SIZE), dtype=np.float32)
        if len(self.key_words):
            rows = self.key_words.searchsorted(words).clip(max=len(self.key_words) - 1)
            vectors += self.keys[rows] * (self.key_words[rows] == words)[..., None]
        vectors /= _STEPS
        return vectors

    def sums(self, starts: Indices, ends: Indices) -> Floats:
        """Return the sum of each span's vectors, in which a word has that of its clause."""
        edges = np.stack([starts, ends])
        clause = self.clause_starts.searchsorted(edges, side="right") - 1
        into = (edges - self.clause_starts[clause])[..., None]
        first, last = self._sums_before[clause] + into * self.clauses[clause]
        return np.asarray((last - first) / _STEPS, dtype=np.float32)

    @cached_property
    def _sums_before(self) -> Ints:
        """For each clause, the sum of the vectors of all words before it."""
        lengths = np.diff(self.clause_starts)[:, None]
        sums = np.pad(self.clauses[:-1] * lengths, ((1, 0), (0, 0))).cumsum(0, dtype=np.int32)
        return np.asarray(sums)

    def within(self, words: range) -> "TokenStates":
        """Return the states of these words, as if the book had no others."""
        first = self.clause_starts.searchsorted(words.start, side="right") - 1
        clauses = slice(first, self.clause_starts.searchsorted(words.stop))
        keys = slice(*self.key_words.searchsorted((words.start, words.stop)))
        return TokenStates(
            (self.clause_starts[clauses] - words.start).clip(0),
            self.clauses[clauses],
            self.key_words[keys] - words.start,
            self.keys[keys],
        )
