"""A group's mean arc, its confidence band, and permutation tests of whether its books share it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.axes.arcs import ChunkScores, Smoother
from analysis.document.arrays import Doubles
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import ALPHA, Band, simultaneous_band
from analysis.inference.permutation_tests import FEWEST_TO_FLIP, p_value, sign_flips

# Chunks shuffled in one test: about ten seconds' work. See `shuffles_per_book`.
_SHUFFLED_CHUNKS = 250_000_000
_FEWEST_SHUFFLES = 50
_CELLS_AT_ONCE = 2_000_000  # of shuffled chunks: 60 MB for seven axes
_FLAT = 1e-7  # a spread that is rounding noise in single precision
_CALIBRATION_DRAWS = 199


@dataclass(frozen=True)
class ArcTest:
    """A mean arc on each axis, against those of a null. With too few authors, the null is NaN."""

    curves: Doubles  # axes x time
    band: Band  # about the null's median: it holds the whole of 95% of the null's curves
    chance_range: Doubles  # for each axis, the median range of the null's curves
    p_values: Doubles  # of the range
    draws: int

    @property
    def ranges(self) -> Doubles:
        return np.asarray(np.ptp(self.curves, axis=-1))


def mean_arc(
    terms: Doubles, authors: Codes, smoother: Smoother, draws: int, random: np.random.Generator
) -> Band:
    """Return the mean of the authors' mean arcs on each axis, with a simultaneous 95% band.

    `terms` is books x axes x terms.
    """
    codes, means = author_means(terms, authors)
    # An axis at a time, since thousands of authors' curves are large.
    bands = [
        simultaneous_band(smoother.curves(axis), codes, draws, random)
        for axis in means.swapaxes(0, 1)
    ]
    return Band(*np.stack([(one.middle, one.low, one.high) for one in bands], axis=1))


def sign_flip_test(
    terms: Doubles, authors: Codes, smoother: Smoother, draws: int, random: np.random.Generator
) -> ArcTest:
    """Test whether authors share an arc, by turning each one's upside down at random.

    An author's arc is the mean of their books', and it is mirrored about its own mean. That keeps
    the likeness of neighbouring chunks and of one author's books. The score is the range of the
    mean of the authors' arcs.
    """
    _, means = author_means(terms, authors)
    observed = means.mean(axis=0)
    if len(means) < FEWEST_TO_FLIP:
        curves = smoother.curves(observed)
        empty = np.full_like(curves, np.nan)
        return ArcTest(curves, Band(empty, empty, empty), empty[:, 0], empty[:, 0], 0)
    null = np.tensordot(sign_flips(len(means), draws, random) / len(means), means, axes=1)
    null[..., 0] = observed[..., 0]  # the first term is the level
    level = observed * (np.arange(smoother.size) == 0)
    return _tested(smoother.curves(observed), smoother.curves(null), smoother.curves(level))


def shuffles_per_book(chunks: int, shuffles: int) -> int:
    """Return how many shuffles of each book to compute, of which each draw takes one.

    A large corpus gets fewer than `shuffles`. The draws still differ, since they combine thousands
    of books' shuffles independently, and their distribution about a flat arc is the same.
    """
    return min(shuffles, max(_FEWEST_SHUFFLES, _SHUFFLED_CHUNKS // max(chunks, 1)))


def shuffle_tests(
    books: Sequence[ChunkScores],
    groups: Sequence[Sequence[int]],
    smoother: Smoother,
    shuffles: int,
    random: np.random.Generator,
    progress: Callable[[float], None] = lambda share: None,
) -> list[ArcTest]:
    """Test each group's mean arc against those with every book's chunks shuffled.

    This is the test of Computational Humanities Research (2026), for replication. It is not valid:
    real books beat it whether or not they share an arc, since neighbouring chunks are alike.
    """
    return [
        _tested(smoother.curves(own), curves := smoother.curves(drawn), np.median(curves, axis=0))
        for own, drawn in zip(
            *_shuffled_means(books, groups, smoother, shuffles, random, progress), strict=True
        )
    ]


def false_positive_rates(
    books: Sequence[ChunkScores],
    authors: Codes,
    smoother: Smoother,
    trials: int,
    random: np.random.Generator,
) -> tuple[Doubles, Doubles]:
    """Return how often `sign_flip_test` and `shuffle_tests` reject rotated books, by axis.

    The first is NaN with too few authors.
    """
    shares = rotations(authors, trials, random)
    terms = np.stack(
        [smoother.terms(rotated(book, own)) for book, own in zip(books, shares, strict=True)],
        axis=1,
    )
    flipped = np.array(
        [
            sign_flip_test(one, authors, smoother, _CALIBRATION_DRAWS, random).p_values
            for one in terms
        ]
    )
    _, [null] = _shuffled_means(books, [range(len(books))], smoother, trials, random)
    ranges, null = (np.ptp(smoother.curves(one), axis=-1) for one in (terms.mean(axis=1), null))
    shuffled = p_value(ranges - _FLAT, null[:, None])
    rate = np.where(np.isnan(flipped), np.nan, flipped <= ALPHA).mean(axis=0)
    return rate, (shuffled <= ALPHA).mean(axis=0)


def rotations(authors: Codes, draws: int, random: np.random.Generator) -> Doubles:
    """Return books x draws of shares by which to rotate them, the same for one author's books."""
    codes, places = np.unique(authors, return_inverse=True)
    return random.random((len(codes), draws))[places]


def rotated(book: ChunkScores, shares: Doubles) -> ChunkScores:
    """Return shares x axes x chunks: the book started at each share, with its opening put last."""
    length = book.shape[1]
    windows = np.lib.stride_tricks.sliding_window_view(np.tile(book, 2), length, axis=1)
    return windows.swapaxes(0, 1)[(shares * length).astype(int)]


def shuffled(book: ChunkScores, draws: int, random: np.random.Generator) -> ChunkScores:
    """Return draws x axes x chunks. A chunk keeps its scores on all the axes together."""
    orders = np.tile(np.arange(book.shape[1]), (draws, 1))
    taken = np.ascontiguousarray(book.T).take(random.permuted(orders, axis=1, out=orders), axis=0)
    return taken.transpose(0, 2, 1)


def _tested(curves: Doubles, null: Doubles, middle: Doubles) -> ArcTest:
    """The band is the middle ± c deviations, where 95% of the draws stay within c throughout."""
    ranges, away = np.ptp(null, axis=-1), np.abs(null - middle)
    # The observed curve is one more draw under the null, which matters where there are only 31.
    squares = np.sum(away**2, axis=0) + (curves - middle) ** 2
    spread = np.maximum(np.sqrt(squares / (len(null) + 1)), _FLAT)
    farthest = (away / spread).max(axis=-1, keepdims=True)
    rank = min(len(null), int(np.ceil((1 - ALPHA) * (len(null) + 1))))
    reach = spread * np.sort(farthest, axis=0)[rank - 1]
    # Rounding must not make a flat arc look wider than its own shuffles.
    p_values = p_value(np.ptp(curves, axis=-1) - _FLAT, ranges)
    band = Band(middle, middle - reach, middle + reach)
    return ArcTest(curves, band, np.median(ranges, axis=0), p_values, len(null))


def _shuffled_means(
    books: Sequence[ChunkScores],
    groups: Sequence[Sequence[int]],
    smoother: Smoother,
    shuffles: int,
    random: np.random.Generator,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Doubles, Doubles]:
    """Each group's mean terms, and the same for each shuffle of its books."""
    pool = shuffles_per_book(sum(book.shape[1] for book in books), shuffles)
    members = [set(group) for group in groups]
    observed = np.zeros((len(groups), len(books[0]), smoother.size))
    null = np.zeros((len(groups), shuffles, *observed.shape[1:]))
    for place, book in enumerate(books):
        own, drawn = smoother.terms(book), _shuffled_terms(book, smoother, pool, random)
        drawn = drawn if pool == shuffles else drawn[random.integers(pool, size=shuffles)]
        for number, group in enumerate(members):
            if place in group:
                observed[number] += own / len(group)
                null[number] += drawn / len(group)
        progress((place + 1) / len(books))
    return observed, null


def _shuffled_terms(
    book: ChunkScores, smoother: Smoother, times: int, random: np.random.Generator
) -> Doubles:
    length = book.shape[1]
    operator = smoother.operator(length).astype(np.float32)
    mean = book.mean(axis=1, keepdims=True)
    # Single precision is twice as fast, and ample once the mean is out of the way.
    centred, step = (book - mean).astype(np.float32), max(1, _CELLS_AT_ONCE // length)
    parts = [
        shuffled(centred, min(step, times - first), random) @ operator
        for first in range(0, times, step)
    ]
    level = np.zeros((len(book), smoother.size))
    level[:, :1] = mean * np.sqrt(smoother.points)
    return smoother.scaled(np.concatenate(parts) + level)
