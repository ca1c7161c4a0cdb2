"""Books as vectors with a dimension for each word, so that a weight is a word's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analysis.inference.authors import Codes

Matrix = NDArray[np.floating]

_FEWEST_AUTHORS = 2  # a word that only one writer uses says nothing of a genre
_CONSTANT = 1e-6


@dataclass(frozen=True)
class Block:
    columns: Codes  # the words that were chosen
    vectors: Matrix  # books x those


def vectorise(roots: csr_array, training: Codes, authors: Codes, size: int) -> Block:
    """z = (root frequency - mean) / deviation for the commonest words, and then z / |z|.

    The root evens out sampling noise, and unit length gives each facet the same say. The words,
    means and deviations are those of the `training` books, whose `authors` are given. A book with
    none of the words lies at the origin, where it is evidence for no genre.
    """
    columns = _commonest(roots[training], authors, size)
    vectors = roots[:, columns].toarray()
    is_silent = ~vectors.any(axis=1)
    known = vectors[training]
    deviations = known.std(axis=0, dtype=np.float64)
    vectors -= known.mean(axis=0, dtype=np.float64)
    vectors /= np.where(deviations > _CONSTANT, deviations, np.inf)
    vectors[is_silent] = 0
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _CONSTANT)
    return Block(columns, vectors)


def _commonest(roots: csr_array, authors: Codes, size: int) -> Codes:
    wrote = csr_array((np.ones(len(authors), np.float32), (authors, np.arange(len(authors)))))
    users = np.bincount((wrote @ roots).indices, minlength=roots.shape[1])
    shared = np.flatnonzero(users >= _FEWEST_AUTHORS)
    return shared[np.argsort(-roots.sum(axis=0)[shared], kind="stable")[:size]]
