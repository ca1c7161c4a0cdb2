"""The books that a classifier learns from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.genre.facets import BASELINE, FACETS
from analysis.genre.features import Block, vectorise
from analysis.genre.frequencies import Frequencies
from analysis.inference.authors import Codes

ALL_FACETS = "all facets"
MODELS = (ALL_FACETS, BASELINE)


@dataclass(frozen=True)
class Corpus:
    blocks: Mapping[str, Frequencies]  # the books that have a genre come first
    genres: Codes  # of those books, from 0
    authors: Codes
    facet_words: int
    baseline_words: int
    cost: float

    @property
    def genre_count(self) -> int:
        return int(self.genres.max()) + 1

    def block(self, name: str, training: Codes, books: int | None = None) -> Block:
        """Of all books, or the first so many. The facets, end to end, have unit length too."""
        roots = self.blocks[name].roots
        size = self.baseline_words if name == BASELINE else self.facet_words
        block = vectorise(roots, training, self.authors[training], size)
        scale = np.float32(1 if name == BASELINE else len(FACETS) ** -0.5)
        return Block(block.columns, block.vectors[:books] * scale)
