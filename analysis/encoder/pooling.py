"""Vectors for spans of a book, from token states as they stream by."""

from collections.abc import Sequence

import numpy as np

from analysis.encoder.base import EncodedChunk, Floats
from analysis.spans import Span, overlapping


class SpanSums:
    """The sum of the last layer's states over each of some sorted, disjoint spans.

    Sums add up, so a turn's vector is `unit` of the sum over its stretches.
    """

    def __init__(self, spans: Sequence[Span], dimensions: int) -> None:
        self.spans = spans
        self.sums: Floats = np.zeros((len(spans), dimensions), dtype=np.float32)

    def add(self, chunk: EncodedChunk) -> None:
        starts = chunk.pieces.offsets[:, 0]
        for index in overlapping(self.spans, chunk.span):
            first, last = np.searchsorted(starts, self.spans[index])
            self.sums[index] += chunk.states[first:last, -1].sum(axis=0)
