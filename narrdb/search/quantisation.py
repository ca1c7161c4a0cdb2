"""Binary quantisation of unit vectors, and a scan of the bits that shortlists a query's neighbours.

A vector is its group's centre plus a residual. Two bits are kept for each dimension: the residual's
sign, and the sign of what the first leaves out. A first pass over every row reads only the former.
A second estimates the survivors' cosines as RaBitQ does (Gao and Long 2024), without its rotation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Floats
from analysis.encoder.parallel import parallel_map, usable_threads

Bits = NDArray[np.uint64]  # words x rows, so that a scan runs along the rows
Packed = NDArray[np.uint8]  # rows x bytes
Rows = NDArray[np.intp]

_WORD = 64  # bits
_ROWS_AT_ONCE = 2**15  # their bits stay in the processor's cache
_ROWS_A_THREAD = 250_000  # fewer do not repay starting one
_STRONG = 0.55  # the share of a query's dimensions whose signs alone correlate best with it
_QUERY_BITS = 5
_SECOND = 0.55  # what the second bit weighs against the first, at best, for normal residuals
# The first pass keeps this share of the rows for the second, and this many for each one asked for.
_SURVIVING, _SURVIVORS_EACH = 0.005, 50
_SAMPLED = 200  # survivors, from which the first pass's threshold is estimated
_LEAST_SCALE = 0.05  # of the largest


@dataclass(frozen=True)
class Quantised:
    """One group's vectors. For a query q and a vector x, with the bits as 1 and -1,

    q·x ≈ q·centre + offset + scale * q·(signs + _SECOND * corrections).
    """

    centre: Floats
    signs: Packed
    corrections: Packed
    scales: NDArray[np.float16]
    offsets: NDArray[np.float16]

    @classmethod
    def of(cls, vectors: Floats) -> "Quantised":
        centre = vectors.mean(axis=0)
        residuals = vectors - centre
        signs = np.where(residuals > 0, 1, -1)
        usual = np.abs(residuals).mean(axis=1, keepdims=True)
        corrections = np.where(residuals > signs * usual, 1, -1)
        coded = signs + _SECOND * corrections
        scales = (residuals**2).sum(axis=1) / (residuals * coded).sum(axis=1).clip(1e-9)
        # The part of a query that lies along the centre needs no estimate.
        offsets = residuals @ centre - scales * (coded @ centre)
        bits = _packed(signs > 0), _packed(corrections > 0)
        return cls(centre, *bits, scales.astype(np.float16), offsets.astype(np.float16))


class SignScan:
    """The quantised vectors of many groups, in 100 bytes each for 384 dimensions."""

    def __init__(self, groups: Sequence[Quantised]) -> None:
        self._sizes = np.array([len(one.scales) for one in groups])
        self._firsts = self._sizes.cumsum() - self._sizes
        self._centres = np.stack([one.centre for one in groups])
        self._signs = _in_words(np.concatenate([one.signs for one in groups]))
        self._corrections = np.concatenate([one.corrections for one in groups])
        self._scales = np.concatenate([one.scales for one in groups])
        self._offsets = np.concatenate([one.offsets for one in groups])
        self._mean = self._centres.mean(axis=0)
        # A group of one vector, or of copies of one, has no residuals to say what a sign is worth.
        is_spread = self._scales >= _LEAST_SCALE * self._scales.max()
        self._usual_scale = float(self._scales.mean(dtype=np.float32, where=is_spread))

    def __len__(self) -> int:
        return len(self._scales)

    def shortlist(self, query: Floats, count: int) -> tuple[Rows, Rows]:
        """Return the group, and the row within it, of the `count` likeliest neighbours."""
        to_centres = self._centres @ query
        wanted = max(_SURVIVORS_EACH * count, int(_SURVIVING * len(self)))
        rows = self._survivors(query, to_centres, wanted)
        groups = self._firsts.searchsorted(rows, side="right") - 1
        bits = self._signs.take(rows, axis=1), _in_words(self._corrections.take(rows, axis=0))
        first, second = np.split(_dots(np.hstack(bits), query), 2)
        dots = first + _SECOND * second
        cosines = to_centres[groups] + self._offsets[rows] + self._scales[rows] * dots
        best = np.sort(np.argpartition(-cosines, min(count, len(rows)) - 1)[:count])
        return groups[best], rows[best] - self._firsts[groups[best]]

    def _survivors(self, query: Floats, to_centres: Floats, wanted: int) -> Rows:
        """About so many rows, by the Hamming distance in the query's strongest dimensions."""
        if wanted >= len(self):
            return np.arange(len(self))
        # What all vectors share would decide most of the query's signs, and tell no rows apart.
        own = query - self._mean
        is_strong = np.abs(own) >= np.quantile(np.abs(own), 1 - _STRONG)
        signs, mask = np.hsplit(_in_words(_packed(np.stack([own > 0, is_strong]))), 2)
        threads = min(usable_threads(), len(self) // _ROWS_A_THREAD) or 1
        scan = partial(_differences, query=signs, mask=mask)
        parts = np.array_split(self._signs, threads, axis=1)
        distances = np.concatenate(list(parallel_map(scan, parts, threads=threads, spare=0)))
        # A far centre counts as so many more differing signs.
        each = max(3 * self._usual_scale * float(np.abs(own[is_strong]).mean()), 1e-9)
        handicaps = ((to_centres.max() - to_centres) / each).round().clip(max=2**15)
        distances += np.repeat(handicaps.astype(np.uint16), self._sizes)
        step = max(wanted // _SAMPLED, 1)
        sample = distances[::step]
        place = min(wanted // step, len(sample) - 1)
        return np.flatnonzero(distances <= np.partition(sample, place)[place])


def _packed(is_set: NDArray[np.bool_]) -> Packed:
    return np.packbits(np.pad(is_set, ((0, 0), (0, -is_set.shape[1] % _WORD))), axis=1)


def _in_words(packed: Packed) -> Bits:
    return np.ascontiguousarray(packed.view(np.uint64).T)


def _differences(signs: Bits, query: Bits, mask: Bits) -> NDArray[np.uint16]:
    """For each row, the number of the masked bits in which it differs from the query."""
    counts = np.zeros(signs.shape[1], np.uint16)
    for first in range(0, len(counts), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        for word, own, kept in zip(signs[:, block], query, mask, strict=True):
            differing = word ^ own
            differing &= kept
            counts[block] += np.bitwise_count(differing)
    return counts


def _dots(signs: Bits, query: Floats) -> Floats:
    """Each row's signs times the query, whose magnitudes are taken one binary digit at a time."""
    unit = max(float(np.abs(query).max()), 1e-9) / (2**_QUERY_BITS - 1)
    magnitudes = (np.abs(query) / unit).round().astype(np.int32)
    digits = (magnitudes >> np.arange(_QUERY_BITS)[:, None] & 1).astype(bool)
    own, *masks = np.hsplit(_in_words(_packed(np.vstack([query > 0, digits]))), 1 + _QUERY_BITS)
    against = np.zeros(signs.shape[1], np.int32)
    for digit, mask in enumerate(masks):
        against += _differences(signs, own, mask).astype(np.int32) << digit
    return np.asarray((magnitudes.sum() - 2 * against) * unit, np.float32)
