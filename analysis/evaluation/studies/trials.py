"""Run a statistical test on many simulated corpora, and measure its error rates and power.

The corpora hold no effect, but have authors' styles and autocorrelation. The true mean of every
axis is 0 at every time, and the standard deviation of authors' mean scores is 1. So adding 1 to a
group plants a difference of one standard deviation.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
import scipy
from numpy.typing import NDArray

from analysis.axes.arcs import ChunkScores
from analysis.inference.authors import Codes

Indicators = Iterable[bool | np.bool_ | None]  # None where the result was withheld

BOOKS_EACH = 4  # at most: an author has from one to this many
# Measured on the seven default axes in 45 novels, as shares of the variance of a book's chunks.
# Within a book, scores are the sum of noise, of scenes and of slow drifts: each is an AR(1)
# process, given here by its share and its correlation from one chunk to the next.
_PROCESSES = ((0.48, 0.0), (0.37, 0.32), (0.14, 0.91))
_BETWEEN_AUTHORS = 0.11
_BETWEEN_BOOKS = 0.06  # of one author
_AXES = 7
_POOL = 400  # authors
_CHUNKS = (300, 1200)
# Of the slow drift, the part that all of an author's books share, as her own way with a plot.
_HABIT = 0.5


@dataclass(frozen=True)
class Corpus:
    """The axis scores of some books, with their authors."""

    scores: list[ChunkScores]
    authors: Codes  # of each book, from 0

    @cached_property
    def levels(self) -> NDArray[np.float64]:
        """Books x axes: the mean scores."""
        return np.array([book.mean(axis=1) for book in self.scores], dtype=np.float64)


class Source(Protocol):
    def corpus(self, authors: int, random: np.random.Generator) -> Corpus:
        """Draw the books of this many independent authors."""


class Simulated:
    """Books whose autocorrelation, and whose spread between authors, are those of real novels.

    Making them takes longer than testing them, so each corpus draws from one pool of authors, and
    mirrors half of them so that the pool's own mean is no effect.
    """

    def __init__(self, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        pool = [_author(random) for _ in range(_POOL)]
        deviation = np.sqrt(np.mean([books.mean(axis=(0, 2)) ** 2 for books in pool], axis=0))
        self._pool = [(books / deviation[:, None]).astype(np.float32) for books in pool]

    def corpus(self, authors: int, random: np.random.Generator) -> Corpus:
        drawn = [
            self._pool[author] * random.choice(np.array([-1, 1], np.float32), (_AXES, 1))
            for author in random.choice(_POOL, authors)
        ]
        codes = np.repeat(np.arange(authors), list(map(len, drawn)))
        return Corpus([book for books in drawn for book in books], codes)


class Rotated:
    """Real books. An author is one of them, cut into slices that are each rotated at random."""

    def __init__(self, books: Sequence[ChunkScores]) -> None:
        levels = np.array([book.mean(axis=1, keepdims=True) for book in books])
        self._books = [(book - levels.mean(axis=0)) / levels.std(axis=0) for book in books]

    def corpus(self, authors: int, random: np.random.Generator) -> Corpus:
        counts = random.integers(1, BOOKS_EACH + 1, authors)
        scores = [
            np.roll(piece, random.integers(piece.shape[1]), axis=1)
            for book, count in zip(random.choice(len(self._books), authors), counts, strict=True)
            for piece in np.array_split(self._books[book], count, axis=1)
        ]
        return Corpus(scores, np.repeat(np.arange(authors), counts))


@dataclass(frozen=True)
class Setting:
    """What one trial is to build, and with what."""

    source: Source
    size: int  # as a rule, the authors on each side
    effect: float  # 0 for none, or 1 for one standard deviation
    random: np.random.Generator


class Outcome(NamedTuple):
    """What one trial gave. It may hold several tests, as of each axis."""

    rejected: Indicators = ()
    covered: Indicators = ()  # whether each interval or band held the truth


@dataclass(frozen=True)
class Check:
    """A statistical test to simulate, with the sizes at which to try it."""

    study: str
    test: str
    """What is tested; and if the effect is not a difference of one deviation, what it is."""
    trial: Callable[[Setting], Outcome]
    sizes: Sequence[int] = (3, 20)
    """With no effect, each is tried. The power is measured at the last."""
    unit: str = "authors a side"
    power: float | None = 0.8
    """What it should reach; None if there is no effect to plant."""
    cost: int = 1
    """Of a trial, against a quick one. CI repeats it so many times less."""


def autoregressive(
    shape: tuple[int, ...], correlation: float, random: np.random.Generator
) -> NDArray[np.float64]:
    """Return stationary AR(1) series of variance 1 along the last dimension."""
    noise = random.standard_normal(shape)
    noise[..., 1:] *= np.sqrt(1 - correlation**2)
    return np.asarray(scipy.signal.lfilter([1], [1, -correlation], noise)) if correlation else noise


def measure(check: Check, source: Source, trials: int, seed: int = 0) -> list[dict[str, object]]:
    """Return a row for each size: its false positives and coverage, and for the last its power."""
    random = np.random.default_rng(seed)
    rows: list[dict[str, object]] = []
    for size in check.sizes:
        null = [check.trial(Setting(source, size, 0, random)) for _ in range(trials)]
        planted = [
            check.trial(Setting(source, size, 1, random))
            for _ in range(trials if check.power and size == check.sizes[-1] else 0)
        ]
        rows.append(
            {
                "study": check.study,
                "test": check.test,
                "size": f"{size} {check.unit}",
                "trials": trials,
                "false_positives": _share(one.rejected for one in null),
                "coverage": _share(one.covered for one in (*null, *planted)),
                "power": _share(one.rejected for one in planted),
            }
        )
    return rows


def _author(random: np.random.Generator) -> NDArray[np.float64]:
    """Books x axes x chunks."""
    shape = (int(random.integers(1, BOOKS_EACH + 1)), _AXES, int(random.integers(*_CHUNKS)))
    *fast, (share, correlation) = _PROCESSES
    scores = random.normal(0, _BETWEEN_AUTHORS**0.5, (_AXES, 1))
    scores = scores + random.normal(0, _BETWEEN_BOOKS**0.5, (*shape[:2], 1))
    scores = scores + sum(autoregressive(shape, r, random) * weight**0.5 for weight, r in fast)
    scores += autoregressive(shape, correlation, random) * (share * (1 - _HABIT)) ** 0.5
    return scores + autoregressive(shape[1:], correlation, random) * (share * _HABIT) ** 0.5


def _share(trials: Iterable[Indicators]) -> float | None:
    given = [bool(one) for trial in trials for one in trial if one is not None]
    return float(np.mean(given)) if given else None
