"""How well genres were predicted, and whether luck could do as much."""

import numpy as np

from analysis.genre.features import Matrix
from analysis.inference.authors import Codes

_TIE = 1e-9


def confusion(true: Codes, predicted: Codes, genres: int) -> Codes:
    """Books, by their true genre down and the predicted one across."""
    return np.bincount(true * genres + predicted, minlength=genres**2).reshape(genres, genres)


def precision_recall_f1(matrix: Codes) -> tuple[Matrix, Matrix, Matrix]:
    """Of each genre. One that is never predicted has a precision of 0."""
    right, said, true = matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)
    return right / np.maximum(said, 1), right / true, 2 * right / (said + true)


def balanced_accuracy(true: Codes, predicted: Codes) -> float:
    """The mean recall of the genres. Any blind guess scores 1 / genres, whatever their sizes."""
    sizes = np.bincount(true)
    return float((np.bincount(true, true == predicted)[sizes > 0] / sizes[sizes > 0]).mean())


def permutation_p(observed: float, null: Matrix) -> float | None:
    """(1 + the shuffles that do as well) / (1 + the shuffles)."""
    return (1 + int((null >= observed - _TIE).sum())) / (1 + len(null)) if len(null) else None
