"""The space of trajectories: principal components, a discriminant, and likeness (paper 000)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from analysis.axes.spectra import Doubles
from analysis.encoder.base import unit
from analysis.statistics import cohens_d

_ONE_AT_A_TIME = 60  # books, up to which each is a fold of its own
_FOLDS = 10


@dataclass(frozen=True)
class Components:
    places: Doubles  # books x components
    shares: Doubles  # of the variance
    shapes: Doubles  # components x axes x terms, each as long as one deviation along it


@dataclass(frozen=True)
class Discriminant:
    scores: Doubles  # higher for the second group
    fitted: float  # accuracy on the books that it was fitted to, which flatters
    validated: float  # accuracy on books that it had not seen
    chance: float  # the accuracy of always naming the larger group
    effects: list[float | None]  # Cohen's d of each axis's part of the score


def principal_components(terms: Doubles, count: int) -> Components:
    """`terms` is books x axes x terms; a trajectory is a book's arcs laid end to end."""
    flat = terms.reshape(len(terms), -1)
    pca = PCA(min(count, len(flat) - 1, flat.shape[1]), svd_solver="full").fit(flat)
    shapes = pca.components_ * np.sqrt(pca.explained_variance_)[:, None]
    return Components(
        pca.transform(flat), pca.explained_variance_ratio_, shapes.reshape(-1, *terms.shape[1:])
    )


def regions(places: Doubles) -> NDArray[np.int64]:
    """Books x 2: the third, 0 to 2, in which each lies on the first and the second component."""
    ranks = places[:, :2].argsort(axis=0).argsort(axis=0)
    return np.asarray(ranks * 3 // len(places))


def discriminant(
    terms: Doubles, is_second: NDArray[np.bool_], components: int, *, seed: int = 0
) -> Discriminant:
    """LDA on the first principal components. Both are fitted anew inside each fold."""
    flat = terms.reshape(len(terms), -1)
    count = max(1, min(components, len(flat) - 3, flat.shape[1]))
    pca, lda = PCA(count, random_state=seed), LinearDiscriminantAnalysis()
    model = make_pipeline(pca, lda)
    smaller = int(min(is_second.sum(), (~is_second).sum()))
    folds = LeaveOneOut()
    if len(flat) > _ONE_AT_A_TIME:
        folds = StratifiedKFold(min(_FOLDS, smaller), shuffle=True, random_state=seed)
    unseen = cross_val_predict(model, flat, is_second, cv=folds)
    model.fit(flat, is_second)
    weights = (lda.coef_ @ pca.components_).reshape(terms.shape[1:])
    parts = (terms * weights).sum(axis=2)
    return Discriminant(
        model.decision_function(flat),
        float(model.score(flat, is_second)),
        float((unseen == is_second).mean()),
        1 - smaller / len(flat),
        [cohens_d(part[is_second], part[~is_second]) for part in parts.T],
    )


def likeness(terms: Doubles, is_exemplar: NDArray[np.bool_]) -> Doubles:
    """Each trajectory's cosine with the exemplars' mean, less itself if it is one of several."""
    flat = terms.reshape(len(terms), -1)
    own = flat * is_exemplar[:, None] if is_exemplar.sum() > 1 else 0
    others = unit(flat[is_exemplar].sum(axis=0) - own)
    return np.asarray((unit(flat) * others).sum(axis=-1), dtype=np.float64)
