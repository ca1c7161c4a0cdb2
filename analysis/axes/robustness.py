"""Correlate arcs with those from other settings, and with the baselines VADER and tf-idf."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from analysis.axes.arcs import ChunkScores, Smoother
from analysis.axes.mean_arcs import rotated, rotations, shuffled
from analysis.axes.projection import occurrences
from analysis.document.arrays import Doubles
from analysis.document.language import Seeds
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import Estimate, mean
from analysis.inference.permutation_tests import FEWEST_TO_FLIP, sign_flips

# One more draw lies between the least and the greatest of this many 95% of the time.
DRAWS = 39
_CONSTANT = 1e-9


@dataclass(frozen=True)
class Correlation:
    """A correlation, and the mean and 95% range of its null. What is undefined is NaN."""

    observed: float = np.nan
    chance: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def of(cls, observed: float, null: Doubles) -> "Correlation":
        return cls(observed, null.mean(), null.min(), null.max()) if len(null) else cls(observed)


@dataclass(frozen=True)
class ArcAgreement:
    """How well two versions of some books' arcs correlate on one axis."""

    median_book: Correlation
    mean_arcs: Correlation
    excess: Estimate | None  # of a book's correlation over its own chance level, by author


@dataclass(frozen=True)
class ArcComparison:
    """Two versions of each book's arcs, with their observed and their null correlations."""

    curves: Doubles  # books x 2 x axes x time
    observed: Doubles  # books x axes of correlations
    null: Doubles  # books x axes x draws
    authors: Codes
    is_same_scores: bool

    def agreement(self, places: Sequence[int], random: np.random.Generator) -> list[ArcAgreement]:
        """Summarise the books at these places, by axis. A flat arc has no correlation."""
        rows, found = np.asarray(places), []
        for axis, of_means in enumerate(self._of_mean_arcs(rows, random)):
            own = rows[~np.isnan(self.observed[rows, axis] + self.null[rows, axis].sum(axis=1))]
            if not len(own):
                found.append(ArcAgreement(Correlation(), of_means, None))
                continue
            observed, null = self.observed[own, axis], self.null[own, axis]
            median = Correlation.of(float(np.median(observed)), np.median(null, axis=0))
            excess = mean(observed - null.mean(axis=1), self.authors[own])
            found.append(ArcAgreement(median, of_means, excess))
        return found

    def _of_mean_arcs(self, rows: Codes, random: np.random.Generator) -> list[Correlation]:
        """The null turns authors' arcs upside down: both if of the same scores, else the second."""
        _, means = author_means(self.curves[rows], self.authors[rows])
        first, second = means.mean(axis=0)
        observed, null = correlations(first, second), np.empty((0, len(first)))
        if len(means) >= FEWEST_TO_FLIP:
            flipped = np.tensordot(sign_flips(len(means), DRAWS, random) / len(means), means, 1)
            null = correlations(flipped[:, 0] if self.is_same_scores else first, flipped[:, 1])
        return list(map(Correlation.of, observed, null.T))


def vader_scores(chunks: Sequence[str]) -> Doubles:
    """Return each chunk's compound score by VADER (Hutto and Gilbert, 2014)."""
    analyser = SentimentIntensityAnalyzer()
    return np.array([analyser.polarity_scores(chunk)["compound"] for chunk in chunks])


def tfidf_scores(chunks: Sequence[str], axes: Sequence[Seeds]) -> Doubles:
    """Return axes x chunks: the tf-idf of the positive seed words less that of the negative."""
    seeds = [word for axis in axes for word in (*axis.positive.words, *axis.negative.words)]
    phrases = [word for word in seeds if not word.isalnum()]

    def terms(chunk: str) -> list[str]:
        found = occurrences(chunk, phrases) if phrases else {}
        words = re.findall(r"[^\W_]+", chunk.lower())
        return words + [phrase.lower() for phrase, spans in found.items() for _ in spans]

    vectoriser = TfidfVectorizer(analyzer=terms)
    weights, places = vectoriser.fit_transform(chunks), vectoriser.vocabulary_

    def total(words: Sequence[str]) -> Doubles:
        columns = [places[word] for word in map(str.lower, words) if word in places]
        return np.asarray(weights[:, columns].sum(axis=1)).ravel()

    return np.array([total(axis.positive.words) - total(axis.negative.words) for axis in axes])


def compare_settings(
    books: Sequence[ChunkScores],
    authors: Codes,
    smoother: Smoother,
    other: Smoother,
    random: np.random.Generator,
) -> ArcComparison:
    """Correlate two smoothings of the same scores.

    They agree even on noise, so the null is each book with its chunks shuffled.
    """
    found = []
    for book in books:
        series = np.concatenate([book[None], shuffled(book, DRAWS, random)])
        first, second = (
            one.curves(one.terms(series), smoother.points) for one in (smoother, other)
        )
        found.append((np.array([first[0], second[0]]), correlations(first, second).T))
    return _comparison(found, authors, is_same_scores=True)


def compare_measures(
    books: Sequence[ChunkScores],
    others: Sequence[ChunkScores],
    authors: Codes,
    smoother: Smoother,
    random: np.random.Generator,
) -> ArcComparison:
    """Correlate the arcs of two series of each book.

    Smooth curves often correlate though unrelated, so the null rotates the second at random.
    """
    found = []
    for book, other, shares in zip(books, others, rotations(authors, DRAWS, random), strict=True):
        first = smoother.curves(smoother.terms(book))
        second = smoother.curves(smoother.terms(rotated(other, np.append(0, shares))))
        found.append((np.array([first, second[0]]), correlations(first, second).T))
    return _comparison(found, authors, is_same_scores=False)


def correlations(first: Doubles, second: Doubles) -> Doubles:
    """Return Pearson's r along the last dimension, or NaN where either side is constant."""
    first, second = (one - one.mean(axis=-1, keepdims=True) for one in (first, second))
    one, other = (np.sqrt(np.vecdot(side, side)) for side in (first, second))
    scale = np.where(np.minimum(one, other) > _CONSTANT, one * other, np.nan)
    return np.asarray(np.vecdot(first, second) / scale)


def _comparison(
    found: Sequence[tuple[Doubles, Doubles]], authors: Codes, *, is_same_scores: bool
) -> ArcComparison:
    curves, r = map(np.array, zip(*found, strict=True))
    return ArcComparison(curves, r[..., 0], r[..., 1:], authors, is_same_scores)
