"""A group's mean arc: its bootstrap band, and its test against shuffled books (paper 000)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.axes.spectra import Doubles, Smoother

Scores = NDArray[np.floating]  # one book: axes x chunks

_CENTRAL = (2.5, 97.5)
# Chunks shuffled in one test: about ten seconds' work. See `shuffles_per_book`.
_SHUFFLED_CHUNKS = 250_000_000
_FEWEST_SHUFFLES = 50
_CELLS_AT_ONCE = 2_000_000  # of shuffled chunks: 60 MB for seven axes


@dataclass(frozen=True)
class Band:
    """Along the last dimension, a middle and the central 95% around it."""

    middle: Doubles
    low: Doubles
    high: Doubles


@dataclass(frozen=True)
class ShuffleTest:
    band: Band  # of the shuffled mean arcs, about their median
    observed: Doubles  # for each axis, the range of the mean arc
    shuffled: Doubles  # shuffles x axes: the same of each shuffled mean arc

    @property
    def p_values(self) -> Doubles:
        return self.p_values_of(self.observed)

    def p_values_of(self, ranges: Doubles) -> Doubles:
        """(1 + the shuffles with at least this range) / (1 + all shuffles)."""
        # Rounding must not make a flat arc look wider than its own shuffles.
        as_wide = (self.shuffled >= ranges - 1e-6).sum(axis=0)
        return np.asarray((1 + as_wide) / (1 + len(self.shuffled)))


def bootstrap_means(values: Doubles, draws: int, random: np.random.Generator) -> Doubles:
    """The mean over the first dimension, the books, for each resampling of them."""
    books = len(values)
    weights = random.multinomial(books, np.full(books, 1 / books), size=draws) / books
    return np.tensordot(weights, values, axes=1)


def band_of(middle: Doubles, draws: Doubles) -> Band:
    low, high = np.percentile(draws, _CENTRAL, axis=0)
    return Band(middle, low, high)


def mean_arc(terms: Doubles, smoother: Smoother, draws: int, random: np.random.Generator) -> Band:
    """`terms` is books x axes x terms."""
    means = bootstrap_means(terms, draws, random)
    return band_of(smoother.curves(terms.mean(axis=0)), smoother.curves(means))


def shuffles_per_book(chunks: int, shuffles: int) -> int:
    """In a large corpus each book is shuffled fewer times, and each draw takes one at random.

    The draws still differ, since they combine thousands of books' shuffles independently, and
    their distribution about a flat arc is the same.
    """
    return min(shuffles, max(_FEWEST_SHUFFLES, _SHUFFLED_CHUNKS // max(chunks, 1)))


def shuffle_tests(
    books: Sequence[Scores],
    groups: Sequence[Sequence[int]],
    smoother: Smoother,
    shuffles: int,
    random: np.random.Generator,
    progress: Callable[[float], None] = lambda share: None,
) -> list[ShuffleTest]:
    """For each group of the books, its mean arc against those with every book's chunks shuffled."""
    pool = shuffles_per_book(sum(book.shape[1] for book in books), shuffles)
    members = [set(group) for group in groups]
    observed = np.zeros((len(groups), len(books[0]), smoother.size))
    shuffled = np.zeros((len(groups), shuffles, *observed.shape[1:]))
    for place, book in enumerate(books):
        own, drawn = smoother.terms(book), _shuffled(book, smoother, pool, random)
        drawn = drawn if pool == shuffles else drawn[random.integers(pool, size=shuffles)]
        for number in (number for number, group in enumerate(members) if place in group):
            observed[number] += own
            shuffled[number] += drawn
        progress((place + 1) / len(books))
    tests = []
    for group, own, drawn in zip(members, observed, shuffled, strict=True):
        curves = smoother.curves(drawn / len(group))
        band = band_of(np.median(curves, axis=0), curves)
        ranges = np.ptp(smoother.curves(own / len(group)), axis=-1)
        tests.append(ShuffleTest(band, ranges, np.ptp(curves, axis=-1)))
    return tests


def false_alarms(
    books: Sequence[Scores], smoother: Smoother, trials: int, random: np.random.Generator
) -> Doubles:
    """For each axis, how often the test rejects at 5% when the books are shuffled beforehand."""
    [test] = shuffle_tests(books, [range(len(books))], smoother, 1000, random)
    means = sum(_shuffled(book, smoother, trials, random) for book in books) / len(books)
    ranges = np.ptp(smoother.curves(np.asarray(means)), axis=-1)
    return np.asarray(np.mean([test.p_values_of(one) <= 0.05 for one in ranges], axis=0))


def _shuffled(book: Scores, smoother: Smoother, times: int, random: np.random.Generator) -> Doubles:
    """Times x axes x terms. A chunk keeps its scores on all the axes together."""
    length = book.shape[1]
    operator = smoother.operator(length).astype(np.float32)
    mean = book.mean(axis=1, keepdims=True)
    # Single precision is twice as fast, and ample once the mean is out of the way.
    chunks = np.ascontiguousarray((book - mean).T, dtype=np.float32)
    step, parts = max(1, _CELLS_AT_ONCE // length), []
    for first in range(0, times, step):
        orders = np.tile(np.arange(length), (min(step, times - first), 1))
        taken = chunks.take(random.permuted(orders, axis=1, out=orders), axis=0)
        parts.append(taken.transpose(0, 2, 1) @ operator)
    level = np.zeros((len(book), smoother.size))
    level[:, :1] = mean * np.sqrt(smoother.points)
    return smoother.scaled(np.concatenate(parts) + level)
