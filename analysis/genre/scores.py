"""How well genres were predicted."""

import numpy as np

from analysis.genre.features import Matrix
from analysis.inference.authors import Codes


def confusion(true: Codes, predicted: Codes, genres: int) -> Codes:
    """Books, by their true genre down and the predicted one across."""
    return np.bincount(true * genres + predicted, minlength=genres**2).reshape(genres, genres)


def precision_recall_f1(matrix: Codes) -> tuple[Matrix, Matrix, Matrix]:
    """Of each genre. One that is never predicted has a precision of 0."""
    right, said, true = matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)
    return right / np.maximum(said, 1), right / true, 2 * right / (said + true)
