"""Match the words of two editions: by phrases that each has once, and between those by a diff."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

# Five words in a row are rarely repeated by chance, and common between two typos.
PHRASE = 5
# A diff costs the product of its two lengths, and so long a gap has no phrase in common anyway.
_LARGEST_DIFF = 5000**2
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-spread bits: 2^64 over the golden ratio

Pair = tuple[int, int]


def numbered(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    numbers = {word: number for number, word in enumerate(dict.fromkeys([*old, *new]), start=1)}
    return [numbers[word] for word in old], [numbers[word] for word in new]


def anchors(old: list[int], new: list[int]) -> list[Pair]:
    """Where the phrases start that each text has once: the most that keep their order."""
    (old_phrases, old_places), (new_phrases, new_places) = _unique(old), _unique(new)
    _, left, right = np.intersect1d(old_phrases, new_phrases, True, return_indices=True)
    order = np.argsort(old_places[left])
    olds, news = old_places[left][order].tolist(), new_places[right][order].tolist()
    return [(olds[index], news[index]) for index in _longest_rising(news)]


def matches(old: list[int], new: list[int], fixed: list[Pair]) -> Iterator[Pair]:
    """Each pair of equal words, in order."""
    for (left, right), (next_left, next_right) in pairwise([(0, 0), *fixed, (len(old), len(new))]):
        before, after = old[left:next_left], new[right:next_right]
        same = 0
        while same < min(len(before), len(after)) and before[same] == after[same]:
            yield left + same, right + same
            same += 1
        if 0 < (len(before) - same) * (len(after) - same) <= _LARGEST_DIFF:
            for block in Indel.opcodes(before[same:], after[same:]).as_matching_blocks():
                for step in range(same, same + block.size):
                    yield left + block.a + step, right + block.b + step


def _unique(words: list[int]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    numbers = np.array(words, dtype=np.uint64)
    phrases = np.zeros(max(len(words) - PHRASE + 1, 0), dtype=np.uint64)
    for step in range(PHRASE):
        phrases = phrases * _MIXER + numbers[step : step + len(phrases)]
    values, places, counts = np.unique(phrases, return_index=True, return_counts=True)
    return values[counts == 1], places[counts == 1]


def _longest_rising(values: list[int]) -> list[int]:
    """The indices of a longest increasing subsequence, by patience sorting."""
    tops: list[int] = []
    owners: list[int] = []
    previous = []
    for index, value in enumerate(values):
        pile = bisect_left(tops, value)
        previous.append(owners[pile - 1] if pile else -1)
        tops[pile : pile + 1], owners[pile : pile + 1] = [value], [index]
    chain = owners[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]
