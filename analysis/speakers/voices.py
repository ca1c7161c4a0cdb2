"""How much a turn sounds like a character, by the words of the turns known to be theirs."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from analysis.document.evidence import Evidence
from analysis.document.turns import Indices, TurnLayout

# A character's own word counts outweigh the book's once they have spoken this many words.
_PRIOR_WORDS = 1500


def speech_counts(evidence: Evidence, layout: TurnLayout) -> sparse.csr_array:
    """Turns x lemmas: 1 where the turn has the word."""
    words = evidence.words
    spoken = np.flatnonzero(layout.turn_of >= 0)
    counts = sparse.csr_array(
        (np.ones(len(spoken), np.float32), (layout.turn_of[spoken], words.lemma_ids[spoken])),
        shape=(len(layout), len(words.lemmas)),
    )
    counts.data[:] = 1
    return counts


def speech_vectors(counts: sparse.csr_array) -> sparse.csr_array:
    """The same, weighted by inverse document frequency, with rows of unit length."""
    weighted = counts.copy()
    weighted.data = np.log((counts.shape[0] + 1) / counts.sum(axis=0)[counts.indices])
    lengths = np.sqrt((weighted * weighted).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(counts.indptr))
    return weighted


class Voices:
    """Naive Bayes with a Dirichlet prior from all of the book's speech."""

    def __init__(self, counts: sparse.csr_array, known: Indices, characters: int) -> None:
        """`known` has each turn's character where a tag or a label gives it, and otherwise -1."""
        self._counts, self._known = counts, known
        turns = np.flatnonzero(known >= 0)
        spoke = sparse.csr_array(
            (np.ones(len(turns), np.float32), (known[turns], turns)), shape=(characters, len(known))
        )
        self._own = sparse.csr_array(spoke @ counts)
        self._totals = self._own.sum(axis=1)
        self._prior = _PRIOR_WORDS * counts.sum(axis=0) / max(1, counts.nnz)

    def log_ratios(self, turns: range, characters: Indices) -> NDArray[np.float64]:
        """Characters x turns: log P(words | character) - log P(words), the turn itself left out."""
        bounds = self._counts.indptr[turns.start : turns.stop + 1]
        lemmas = self._counts.indices[bounds[0] : bounds[-1]]
        turn = np.repeat(np.arange(len(turns)), np.diff(bounds))
        is_own = self._known[turns.start : turns.stop] == characters[:, None]
        heard = self._own[characters].toarray()[:, lemmas] - is_own[:, turn]
        gains = np.log1p(heard / self._prior[lemmas])
        sums = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))[:, bounds - bounds[0]]
        totals = self._totals[characters, None] - is_own * np.diff(bounds)
        return np.asarray(np.diff(sums, axis=1) - np.diff(bounds) * np.log1p(totals / _PRIOR_WORDS))
