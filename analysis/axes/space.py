"""Principal components (PCA) and a linear discriminant of trajectories, with their tests.

`terms` is books x axes x terms. A book's trajectory is its arcs laid end to end.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from analysis.document.arrays import Doubles
from analysis.inference.authors import Codes, author_means
from analysis.inference.cross_validation import (
    Accuracy,
    accuracy,
    balanced_accuracy,
    book_weights,
    separation,
)
from analysis.inference.estimates import Estimate, difference
from analysis.inference.permutation_tests import PermutationTest
from analysis.inference.statistics import cohens_d

_TINY = 1e-12
_RIDGE = 1e-9  # of the total variance, so that copies of one book leave a covariance invertible
_BATCH = 100  # shuffles that are fitted at once


@dataclass(frozen=True)
class Components:
    places: Doubles  # books x components
    shares: Doubles  # of the variance
    shapes: Doubles  # components x axes x terms, each as long as one deviation along it


@dataclass(frozen=True)
class EffectSize:
    """Cohen's d and the difference, the second group less the first, of authors' means."""

    d: float | None
    estimate: Estimate


@dataclass(frozen=True)
class Discriminant:
    """The cross-validated results of a linear discriminant."""

    scores: Doubles  # held out; positive for the second group
    fitted: float  # balanced accuracy on the books that it was fitted to, which flatters
    validated: Accuracy
    test: PermutationTest
    parts: list[EffectSize]  # of each axis's part of the held-out scores


def principal_components(terms: Doubles, authors: Codes, count: int) -> Components:
    """Return the first components, with each author's books together weighing as one."""
    flat, weights = terms.reshape(len(terms), -1), _author_weights(authors)
    centred = flat - weights @ flat
    count = min(count, len(flat) - 1, flat.shape[1])
    rows = centred * np.sqrt(weights)[:, None]
    variances, directions = _eigen(rows, count)
    shapes = (directions * np.sqrt(variances)).T.reshape(count, *terms.shape[1:])
    return Components(centred @ directions, variances / max((rows**2).sum(), _TINY), shapes)


def phase_randomised(terms: Doubles, authors: Codes, random: np.random.Generator) -> Doubles:
    """Return surrogate books: each cosine term's departure from the mean gets a random sign.

    This is phase randomisation (Theiler et al., 1992) in the cosine basis. An author has one sign
    for each term, on all axes. So it keeps the books' spectrum and hence their autocorrelation, the
    correlations of the axes, and the likeness of an author's books. It removes whatever ties a
    shape to one place in the book.

    n authors' departures from their own mean are not independent, and flipping them rejects one
    true null in ten when n is small. So the signs go to n - 1 orthonormal contrasts, each of which
    is mostly one author's departure.
    """
    rows = np.unique(authors, return_inverse=True)[1]
    means = author_means(terms, rows)[1]
    signs = random.choice([-1.0, 1.0], (len(means), 1, terms.shape[2]))
    contrasts = _reflect(means)
    contrasts[:-1] *= signs[:-1]
    return np.asarray(_reflect(contrasts)[rows] + (terms - means[rows]) * signs[rows])


def component_tests(
    terms: Doubles,
    authors: Codes,
    count: int,
    draws: int,
    random: np.random.Generator,
    progress: Callable[[float], None] = lambda share: None,
) -> list[PermutationTest]:
    """Test each component's share against the share of the same rank among `scrambled` books."""
    observed, weights = principal_components(terms, authors, count).shares, _author_weights(authors)
    null = np.empty((draws, len(observed)))
    for draw in range(draws):
        progress(draw / draws)
        flat = phase_randomised(terms, authors, random).reshape(len(terms), -1)
        gram = _gram((flat - weights @ flat) * np.sqrt(weights)[:, None])
        null[draw] = np.linalg.eigvalsh(gram)[::-1][: len(observed)] / max(gram.trace(), _TINY)
    return [PermutationTest(float(one), own) for one, own in zip(observed, null.T, strict=True)]


def regions(places: Doubles) -> NDArray[np.int64]:
    """Return books x 2: each book's tercile, 0 to 2, on the first and the second component."""
    ranks = places[:, :2].argsort(axis=0).argsort(axis=0)
    return np.asarray(ranks * 3 // len(places))


def discriminant(
    terms: Doubles,
    sides: Codes,
    authors: Codes,
    folds: Codes,
    shuffles: Codes,
    components: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Discriminant:
    """Cross-validate Fisher's discriminant of `sides`, 0 or 1, on the first principal components.

    Both are fitted anew in each fold, and the discriminant for each shuffle too. The groups have
    equal priors. Otherwise, holding an author out would make their group the less likely, and noise
    would score far below a half. What is left of that bias is in the shuffles as well.
    """
    flat, count = terms.reshape(len(terms), -1), int(folds.max()) + 1
    labels = np.vstack([sides, shuffles])
    predicted, parts = np.zeros_like(labels), np.zeros(terms.shape[:2])
    for fold in range(count):
        progress(fold / count)
        tested, known = folds == fold, folds != fold
        directions = _directions(flat[known], authors[known], components)
        places = flat @ directions
        for start in range(0, len(labels), _BATCH):
            batch = slice(start, start + _BATCH)
            slopes, middles = _fisher(places[known], labels[batch, known], authors[known])
            boundaries = (slopes * middles).sum(axis=1, keepdims=True)
            predicted[batch, tested] = slopes @ places[tested].T > boundaries
            if not start:
                middle = sum(book_weights(sides[known] == one, authors[known]) for one in (0, 1))
                each = (flat[tested] - middle @ flat[known] / 2) * (directions @ slopes[0])
                parts[tested] = each.reshape(-1, *terms.shape[1:]).sum(axis=2)
    places = flat @ _directions(flat, authors, components)
    (slope,), (centre,) = _fisher(places, sides[None], authors)
    scores = balanced_accuracy(labels, predicted, authors)
    return Discriminant(
        parts.sum(axis=1),
        float(balanced_accuracy(sides, (places - centre) @ slope > 0, authors)),
        accuracy(sides, predicted[0], authors, count),
        PermutationTest(float(scores[0]), scores[1:]),
        [effect_size(part, sides, authors, count) for part in parts.T],
    )


def effect_size(values: Doubles, sides: Codes, authors: Codes, folds: int = 0) -> EffectSize:
    """Compare side 1 with side 0. Give `folds` if the values are held-out scores."""
    second, first = ((values[sides == one], authors[sides == one]) for one in (1, 0))
    estimate = separation(*second, *first, folds) if folds else difference(*second, *first)
    return EffectSize(cohens_d(author_means(*second)[1], author_means(*first)[1]), estimate)


def _author_weights(authors: Codes) -> Doubles:
    return book_weights(np.ones(len(authors), dtype=bool), authors)


def _reflect(means: Doubles) -> Doubles:
    """Householder's reflection that puts the rows' mean in the last row. It is its own inverse."""
    normal = np.full(len(means), len(means) ** -0.5)
    normal[-1] += 1
    along = np.tensordot(normal, means, axes=1) / normal[-1]
    return np.asarray(means - np.multiply.outer(normal, along))


def _gram(rows: Doubles) -> Doubles:
    """The smaller of the two products, which have the same eigenvalues."""
    return rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows


def _eigen(rows: Doubles, count: int) -> tuple[Doubles, Doubles]:
    """The largest eigenvalues of rowsᵀ rows, and their vectors, each with a positive peak."""
    gram = _gram(rows)
    values, vectors = scipy.linalg.eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    if len(rows) < rows.shape[1]:
        vectors = rows.T @ vectors / np.sqrt(np.maximum(values, _TINY))
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])


def _directions(flat: Doubles, authors: Codes, count: int) -> Doubles:
    """No more than the authors can give a covariance within two groups for."""
    weights = _author_weights(authors)
    count = max(1, min(count, len(set(authors)) - 2, flat.shape[1]))
    return _eigen((flat - weights @ flat) * np.sqrt(weights)[:, None], count)[1]


def _fisher(places: Doubles, labels: Codes, authors: Codes) -> tuple[Doubles, Doubles]:
    """For each row of labels, the slope and the midpoint of the groups' means.

    slope ∝ S⁻¹ (mean 1 - mean 0), where S is the mean of the groups' covariances. It is scaled so
    that the scores have a deviation of 1 over both groups, which makes the folds comparable.
    """
    weights = np.array([book_weights(labels == side, authors) for side in (0, 1)])
    means, both = weights @ places, weights.mean(axis=0)
    gap, middle = means[1] - means[0], means.mean(axis=0)
    total = (both[:, None] * places.T) @ places - middle[:, :, None] * middle[:, None]
    total += np.eye(places.shape[1]) * (_RIDGE * places.var(axis=0).sum() + _TINY)
    # The total covariance is S plus a multiple of gap gapᵀ, so it gives the same direction.
    slopes = np.linalg.solve(total, gap[..., None])[..., 0]
    return slopes / np.sqrt(np.maximum((slopes * gap).sum(axis=1, keepdims=True), _TINY)), middle
