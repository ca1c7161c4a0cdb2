"""A model fitted to every book that has a genre: its words' weights, and its view of the rest."""

from dataclasses import dataclass

import numpy as np

from analysis.genre.corpus import ALL_FACETS, Corpus
from analysis.genre.facets import FACETS
from analysis.genre.features import Matrix
from analysis.genre.svm import Trainer
from analysis.inference.authors import Codes


@dataclass(frozen=True)
class Weights:
    columns: Codes  # of the block's words
    by_pair: Matrix  # those x pairs


@dataclass(frozen=True)
class Final:
    weights: dict[str, Weights]  # of each block
    margins: Matrix  # the books without a genre x genres


def fit_final(corpus: Corpus, model: str) -> Final:
    names = FACETS if model == ALL_FACETS else (model,)
    known = len(corpus.genres)
    blocks = {name: corpus.block(name, np.arange(known)) for name in names}
    kernel = np.zeros((len(blocks[names[0]].vectors), known), dtype=np.float32)
    for block in blocks.values():
        kernel += block.vectors @ block.vectors[:known].T
    trainer = Trainer(kernel[:known], corpus.authors, corpus.genre_count, corpus.cost)
    machine = trainer.fit(corpus.genres)
    weights = {
        name: Weights(block.columns, block.vectors[:known].T @ machine.duals)
        for name, block in blocks.items()
    }
    return Final(weights, machine.margins(kernel[known:]))
