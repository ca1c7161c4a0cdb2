"""Score books from low to high concept, and compare the scores with curators' labels.

A high concept is a novel premise, quickly summed up, with more event than character.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from analysis.document.arrays import Doubles, Floats
from analysis.encoder.base import unit
from analysis.inference.authors import Codes
from analysis.inference.cross_validation import Accuracy, accuracy, separation
from analysis.inference.estimates import FEWEST_AUTHORS, Estimate

HIGH, LOW = CONCEPTS = ("high", "low")
FEATURES = ("novelty", "compactness", "action")
_OPENING = 0.25  # of the book, in which its premise is laid out
_SUMMARY = 3  # passages
# Before any label each feature counts alike, and the intercept is nothing.
_PRIOR = np.array([1, 1, 1, 0]) / np.sqrt(3)


@dataclass(frozen=True)
class Synopsis:
    premise: Floats
    summary: list[int]  # chunks
    compactness: float  # the cosine of their sum with the whole book


@dataclass(frozen=True)
class LabelAgreement:
    accuracy: Accuracy  # of calling a score over a half "high"
    gap: Estimate  # the mean score of the books labelled high, less that of the low


def summarise(vectors: Floats) -> Synopsis:
    """Return a book's premise, and the few chunks that sum it up.

    They are chosen greedily: each brings their sum nearest to the book's mean vector.
    """
    whole, chosen = unit(vectors.mean(axis=0)), list[int]()
    for _ in range(min(_SUMMARY, len(vectors))):
        cosines = unit(vectors + vectors[chosen].sum(axis=0)) @ whole
        cosines[chosen] = -1
        chosen.append(int(cosines.argmax()))
    return Synopsis(unit(opening(vectors).mean(axis=0)), sorted(chosen), float(cosines.max()))


def opening(vectors: Floats) -> Floats:
    """Return the vectors of the book's first quarter."""
    return vectors[: max(1, round(_OPENING * len(vectors)))]


def mean_of_others(premises: Floats) -> Floats:
    """Return, for each book, the mean premise of the rest."""
    return unit(premises.sum(axis=0) - premises)


def standardised(features: Doubles) -> Doubles:
    """Return each column's z-scores. A constant column becomes 0."""
    deviations = features.std(axis=0)
    return np.asarray((features - features.mean(axis=0)) / np.where(deviations, deviations, 1))


def weights(features: Doubles, is_high: Mapping[int, bool]) -> Doubles:
    """Fit a logistic regression to the labelled rows, with a normal prior about equal weights."""
    rows = np.column_stack([features, np.ones(len(features))])[list(is_high)]
    signs = np.where(list(is_high.values()), 1, -1)

    def loss(tried: Doubles) -> float:
        return float(
            ((tried - _PRIOR) ** 2).sum() / 2
            - scipy.special.log_expit(signs * (rows @ tried)).sum()
        )

    return np.asarray(scipy.optimize.minimize(loss, _PRIOR).x)


def scores(features: Doubles, is_high: Mapping[int, bool], authors: Codes | None = None) -> Doubles:
    """Score each book from 0, low, to 1, high, without its own label or its author's."""

    def scored(known: Mapping[int, bool]) -> Doubles:
        *own, intercept = weights(features, known)
        return np.asarray(scipy.special.expit(features @ own + intercept))

    authors = np.arange(len(features)) if authors is None else authors
    found = scored(is_high)
    for author in set(authors[list(is_high)]):
        known = {book: side for book, side in is_high.items() if authors[book] != author}
        found[authors == author] = scored(known)[authors == author]
    return found


def agreement(found: Doubles, is_high: Mapping[int, bool], authors: Codes) -> LabelAgreement | None:
    """Compare held-out scores with the labels, unless either label has too few authors."""
    books, true = list(is_high), np.array(list(is_high.values()), dtype=np.intp)
    found, authors = found[books], authors[books]
    high, low = ((found[true == side], authors[true == side]) for side in (1, 0))
    if min(len(set(high[1])), len(set(low[1]))) < FEWEST_AUTHORS:
        return None
    said, folds = (found > 0.5).astype(np.intp), len(set(authors))
    return LabelAgreement(accuracy(true, said, authors, folds), separation(*high, *low, folds))
