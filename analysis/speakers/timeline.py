"""When things happen to each character, for asking how near or how often."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.document.turns import Indices

_SPAN = 2**32  # more positions than any book has, so that one sorted key holds both
FAR = 50_000  # stands for "never"


class Timeline:
    """Weighted occurrences of characters at positions. Queries broadcast their arguments."""

    def __init__(self, characters: ArrayLike, positions: ArrayLike, weights: ArrayLike = 1) -> None:
        characters, positions, weights = np.broadcast_arrays(characters, positions, weights)
        real = characters >= 0
        keys = characters[real].astype(np.int64) * _SPAN + positions[real]
        order = np.argsort(keys, kind="stable")
        self._keys = np.concatenate([[-_SPAN], keys[order], [_SPAN * 2**20]])
        self._sums = np.concatenate([[0, 0], weights[real][order].cumsum()])

    def since(self, characters: Indices, positions: Indices) -> Indices:
        """The distance back to the character's last occurrence before the position."""
        keys = characters * _SPAN + positions
        return np.asarray(np.minimum(keys - self._keys[np.searchsorted(self._keys, keys) - 1], FAR))

    def until(self, characters: Indices, positions: Indices) -> Indices:
        """The distance on to their next one after it."""
        keys = characters * _SPAN + positions
        following = self._keys[np.searchsorted(self._keys, keys, side="right")]
        return np.asarray(np.minimum(following - keys, FAR))

    def count(self, characters: Indices, starts: ArrayLike, ends: ArrayLike) -> NDArray[np.float64]:
        """The weight of their occurrences from `starts` up to `ends`."""
        first = np.searchsorted(self._keys, characters * _SPAN + np.maximum(starts, 0))
        last = np.searchsorted(self._keys, characters * _SPAN + np.maximum(ends, 0))
        return np.maximum(self._sums[last] - self._sums[first], 0).astype(np.float64)

    def total(self, characters: Indices) -> NDArray[np.float64]:
        return self.count(characters, 0, _SPAN - 1)
