"""The features of stored books from which their concept is scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.document.arrays import Doubles
from analysis.errors import UserError
from analysis.structure.concept import Gist, gist, others, standardised
from annotations.models import Book, Entity
from narrdb.pipeline.stage import Progress
from narrdb.pipeline.vectors import read_vectors

_FEWEST = 3  # books, so that each has a rest to differ from


@dataclass(frozen=True)
class Measured:
    gists: list[Gist]
    usual: np.ndarray  # for each book, the mean premise of the rest
    raw: Doubles  # books x FEATURES
    features: Doubles  # the same, z-scored


def measure(books: Sequence[Book], progress: Progress = lambda share: None) -> Measured:
    if len(books) < _FEWEST:
        raise UserError(f"A concept is relative to a corpus, which needs {_FEWEST} books or more.")
    gists, action = [], []
    for number, book in enumerate(books):
        progress(number / len(books))
        gists.append(gist(read_vectors(book.chunks.all())))
        action.append(
            book.events.count() / max(book.mentions.filter(type=Entity.Type.PER).count(), 1)
        )
    premises = np.array([one.premise for one in gists])
    usual = others(premises)
    novelty = 1 - (premises * usual).sum(axis=1)
    raw = np.column_stack([novelty, [one.compactness for one in gists], action])
    return Measured(gists, usual, raw, standardised(raw))
