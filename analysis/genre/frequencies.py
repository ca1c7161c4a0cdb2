"""How often many books use each word of one block."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

# Of each book's words in a block, the commonest. It bounds memory whatever the books' lengths.
MOST_WORDS = 4000


@dataclass(frozen=True)
class Frequencies:
    words: list[str]  # sorted, so that no tie depends on the order of the books
    roots: csr_array  # books x words: the square root of the word's share of the book's block


class Tally:
    """Takes one book at a time."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._columns, self._roots, self._ends = array("i"), array("f"), array("i", [0])

    def add(self, counts: Mapping[str, int]) -> None:
        total = sum(counts.values())
        kept = sorted(counts, key=lambda word: (-counts[word], word))[:MOST_WORDS]
        self._columns.extend(self._ids.setdefault(word, len(self._ids)) for word in kept)
        self._roots.extend((counts[word] / total) ** 0.5 for word in kept)
        self._ends.append(len(self._columns))

    def frequencies(self) -> Frequencies:
        words = sorted(self._ids)
        ranks = np.argsort([self._ids[word] for word in words]).astype(np.int32)
        parts = (np.asarray(self._roots), ranks[np.asarray(self._columns)], np.asarray(self._ends))
        return Frequencies(words, csr_array(parts, shape=(len(self._ends) - 1, len(words))))
