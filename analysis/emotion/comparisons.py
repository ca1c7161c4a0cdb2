"""Compare the metrics of groups of voices, within their book first and then by author.

This has the tests of gender, the asymmetries of displacements, and the fences for outliers.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.document.arrays import Doubles
from analysis.emotion.dynamics import METRICS, metric_rows, rolling_arc
from analysis.inference.authors import Codes
from analysis.inference.estimates import Estimate, difference, fdr_adjusted, mean
from analysis.inference.statistics import group_means

IN_TIME = tuple((f"{side}rise_rate", f"{side}recovery_rate") for side in ("", "low_", "high_"))
IN_LEVEL = tuple((f"low_{n}", f"high_{n}") for n in ("peak_distance", "displacement_length"))
CONTRASTS = (*IN_TIME, *IN_LEVEL)
SURROGATES = 5  # of each voice: their noise averages out over voices, and the test allows for it
_BLOCKS = 10  # in a window
_ITERATIONS = 10
_FIRSTS, _SECONDS = np.array([[METRICS.index(name) for name in pair] for pair in CONTRASTS]).T
CHARACTER, AUTHOR, INTERACTION = EFFECTS = ("character's gender", "author's gender", "both")
# How the tests of gender divide their error rate. Those of the arcs' means are the primary ones.
# The author's gets most, since a test between authors has far less power than one within books.
SHARES = {AUTHOR: 6, CHARACTER: 3, None: 1}
_WHISKER = 1.5


Mask = NDArray[np.bool_]
GenderTest = tuple[str, str, str]  # a dimension, a metric and an effect


@dataclass(frozen=True)
class VoiceMeasures:
    """A row for each voice. `values` has a column for each measure, with NaN where it has none."""

    values: Doubles
    books: Codes
    authors: Codes

    def by_book(self, chosen: Mask) -> Doubles:
        """Return books x measures: the mean of each book's chosen voices, or NaN."""
        return group_means(self.values[chosen], self.books[chosen], len(self.book_authors))

    def of_books(self, column: NDArray) -> NDArray:
        """Return for each book a value that all its voices share."""
        found = np.zeros(self.books.max(initial=-1) + 1, dtype=column.dtype)
        found[self.books] = column
        return found

    @cached_property
    def book_authors(self) -> Codes:
        return self.of_books(self.authors)

    def mean(self, by_book: Doubles) -> Estimate:
        """Estimate the mean by author of the books that have a value. It is NaN if none has."""
        if not (known := ~np.isnan(by_book)).any():
            return Estimate(np.nan, (0,))
        return mean(by_book[known], self.book_authors[known])

    def difference(self, by_book: Doubles, first: Mask, second: Mask) -> Estimate:
        """Estimate the difference by author between two sets of books."""
        known, authors = ~np.isnan(by_book), self.book_authors
        first, second = first & known, second & known
        if not (first.any() and second.any()):
            return Estimate(np.nan, (len(set(authors[first])), len(set(authors[second]))))
        return difference(by_book[first], authors[first], by_book[second], authors[second])

    def paired(self, first: Mask, second: Mask) -> tuple[Doubles, Doubles]:
        """Return `by_book` of each side, with NaN wherever a book lacks the other side."""
        one, other = self.by_book(first), self.by_book(second)
        return np.where(np.isnan(other), np.nan, one), np.where(np.isnan(one), np.nan, other)


@dataclass(frozen=True)
class GenderedVoices:
    """Voices whose measures are `METRICS`, and which of them are, or are by, women and men."""

    voices: VoiceMeasures
    women: Mask
    men: Mask
    by_women: Mask
    by_men: Mask


def asymmetries(values: Doubles, window: int, random: np.random.Generator) -> Doubles:
    """Return `CONTRASTS` x (first metric, second metric, their difference by chance) for a voice.

    Vishnubhotla et al. (2024, section 4.1) test the differences against zero, but shuffled text
    differs from zero too. A peak is the first step of a plateau, which shortens the rise. And a
    lexicon's negative words are fewer and farther from the mean, which deepens the lows.

    For rise and recovery, the chance level is the mean difference of the arc read forwards and
    backwards. For low and high, it is that in `surrogates`. A row is NaN if any of it is.
    """
    arc = rolling_arc(values, window)
    others = [rolling_arc(one, window) for one in surrogates(values, window, SURROGATES, random)]
    rows = metric_rows(np.array([arc, arc[::-1], *others]))
    gaps = rows[:, _FIRSTS] - rows[:, _SECONDS]
    in_level = np.ma.masked_invalid(gaps[2:, len(IN_TIME) :]).mean(axis=0).filled(np.nan)
    chance = np.append(gaps[:2, : len(IN_TIME)].mean(axis=0), in_level)
    found = np.column_stack([rows[0, _FIRSTS], rows[0, _SECONDS], chance])
    return np.where(np.isnan(found).any(axis=1, keepdims=True), np.nan, found)


def surrogates(values: Doubles, window: int, count: int, random: np.random.Generator) -> Doubles:
    """Return count x tokens: the same passages in other orders with the same autocorrelation.

    The passages are a tenth of a window long. Their scores are reordered by the iterated
    amplitude-adjusted Fourier transform (Schreiber and Schmitz, 1996). A plain shuffle would lose
    the persistence of moods, which changes how much of the lexicon's skew shows in an arc.
    """
    size = max(1, window // _BLOCKS)
    whole = len(values) // size * size
    blocks = values[:whole].reshape(-1, size)
    scores = np.nansum(blocks - np.nanmean(values), axis=1)
    amplitudes, by_score = np.abs(np.fft.rfft(scores)), np.argsort(scores)
    orders = random.permuted(np.tile(by_score, (count, 1)), axis=1)
    for _ in range(_ITERATIONS):
        phases = np.exp(1j * np.angle(np.fft.rfft(scores[orders])))
        wanted = np.fft.irfft(amplitudes * phases, len(scores))
        np.put_along_axis(orders, wanted.argsort(axis=1), by_score[None], axis=1)
    return np.hstack([blocks[orders].reshape(count, -1), np.tile(values[whole:], (count, 1))])


def gender_tests(by_dimension: Mapping[str, GenderedVoices]) -> dict[GenderTest, Estimate]:
    """Test the three effects of a split-plot design on every metric, corrected for their number.

    Only books with both women and men count. With F and M the means of a book's women and men:

    - the character's gender is the mean of F - M over authors;
    - the author's gender is the difference of (F + M) / 2 between female and male authors, so that
      it does not reflect whom they give a voice;
    - the interaction is the difference of F - M between them.
    """
    tests = {}
    for dimension, cast in by_dimension.items():
        voices = cast.voices
        sides = voices.of_books(cast.by_women), voices.of_books(cast.by_men)
        women, men = voices.paired(cast.women, cast.men)
        for metric, gaps, levels in zip(METRICS, (women - men).T, (women + men).T / 2, strict=True):
            tests[dimension, metric, CHARACTER] = voices.mean(gaps)
            tests[dimension, metric, AUTHOR] = voices.difference(levels, *sides)
            tests[dimension, metric, INTERACTION] = voices.difference(gaps, *sides)
    families = {
        name: [test for test, one in tests.items() if _family(test) == name and one.error]
        for name in SHARES
    }
    whole = sum(SHARES[name] for name, family in families.items() if family)
    for name, family in families.items():
        if family:
            corrected = fdr_adjusted([tests[test] for test in family], SHARES[name] / whole)
            tests.update(zip(family, corrected, strict=True))
    return tests


def is_primary(test: GenderTest) -> bool:
    """Return whether this tests the arcs' means by the character's or the author's gender."""
    return _family(test) is not None


def tukey_fences(values: ArrayLike, tokens: ArrayLike) -> tuple[Doubles, Doubles]:
    """Return for each voice the values below and above which it is an outlier.

    They are Tukey's, Q1 - 1.5 IQR and Q3 + 1.5 IQR, of each voice's distance from the median in
    units of the spread at its length. That is sqrt(a + b / tokens), fitted to the squared
    distances, since a voice that says little is measured less exactly.
    """
    values, tokens = np.asarray(values, dtype=float), np.asarray(tokens, dtype=float)
    if not np.ptp(values):
        return values, values
    median = np.median(values)
    terms = np.column_stack([np.ones(len(tokens)), tokens.min() / tokens])
    spreads = np.sqrt(terms @ scipy.optimize.nnls(terms, (values - median) ** 2)[0])
    low, high = np.percentile((values - median) / spreads, (25, 75))
    reach = _WHISKER * (high - low)
    return median + (low - reach) * spreads, median + (high + reach) * spreads


def _family(test: GenderTest) -> str | None:
    _, metric, effect = test
    return effect if metric == "mean" and effect != INTERACTION else None
