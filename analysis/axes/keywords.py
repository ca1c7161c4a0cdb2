"""The simpler measures that paper 000 sets beside its axes: VADER, and tf-idf of the seed words."""

import re
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from analysis.axes.contexts import occurrences
from analysis.document.arrays import Doubles
from analysis.document.language import Seeds


def vader_scores(chunks: Sequence[str]) -> Doubles:
    """Each chunk's compound score."""
    analyser = SentimentIntensityAnalyzer()
    return np.array([analyser.polarity_scores(chunk)["compound"] for chunk in chunks])


def seed_scores(chunks: Sequence[str], axes: Sequence[Seeds]) -> Doubles:
    """Axes x chunks: the tf-idf of the positive words less that of the negative ones."""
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
