"""Put first the turns whose label would fix most."""

import heapq

import numpy as np
from numpy.typing import NDArray

from analysis.document.turns import Indices
from analysis.speakers.predicting import Ranking

_REACH = 12  # turns
# The share of a doubt that one step of turn-taking hands on to the next turn.
_CARRY = 0.8


def review_order(speakers: Ranking, labelled: NDArray[np.bool_]) -> Indices:
    """The unlabelled turns, most useful first.

    A label fixes its own turn with the chance that the guess is wrong, and then tends to fix the
    doubtful turns around it that hang on the same candidates. Each choice discounts the doubts
    that it would settle, which spreads the queue over conversations.
    """
    count = len(labelled)
    doubt = np.where(labelled, 0, 1 - speakers.chances[:, 0]).astype(np.float64)
    ties = _ties(speakers, doubt)
    left = np.pad(doubt, _REACH)

    def gain(turn: int) -> float:
        return float(ties[turn] @ left[turn : turn + 2 * _REACH + 1])

    heap = [(-gain(turn), turn) for turn in range(count) if not labelled[turn]]
    heapq.heapify(heap)
    order = []
    while heap:
        _, turn = heapq.heappop(heap)
        # Gains only fall, so one that still leads once it is brought up to date is the best.
        fresh = (-gain(turn), turn)
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
            continue
        order.append(turn)
        left[turn : turn + 2 * _REACH + 1] *= 1 - ties[turn]
    return np.array(order, dtype=np.int64)


def _ties(speakers: Ranking, doubt: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turns x offsets: the share of that neighbour's doubt which a label here would settle."""
    count = len(doubt)
    ties = np.zeros((count, 2 * _REACH + 1))
    ties[:, _REACH] = 1
    pair = speakers.characters[:, :2]
    for step in range(1, min(_REACH + 1, count)):
        shared = (pair[:-step, :, None] == pair[step:, None, :]).sum(axis=(1, 2)) / 2
        earlier, later = doubt[:-step], doubt[step:]
        alike = np.minimum(earlier, later) / np.maximum(np.maximum(earlier, later), 1e-6)
        tie = np.minimum(shared, 1) ** 2 * alike * _CARRY**step
        ties[:-step, _REACH + step] = ties[step:, _REACH - step] = tie
    return ties
