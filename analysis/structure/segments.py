"""Cut a book into the segments that are given a category."""

from collections.abc import Sequence

import numpy as np

from analysis.document.arrays import Floats
from analysis.document.spans import Span, overlapping
from analysis.encoder.base import unit

_CHUNKS = 3  # about a page


def cut_segments(
    chunks: Sequence[Span], sections: Sequence[Span], *, are_scenes: bool
) -> list[Span]:
    """Each scene of a script, or else runs of about three chunks within a chapter."""
    if are_scenes and len(sections) > 1:
        return list(sections)
    middles = [(start + end) // 2 for start, end in chunks]
    cuts = np.searchsorted(middles, [section.start for section in sections])
    chapters = (part for part in np.split(np.arange(len(chunks)), cuts) if len(part))
    runs = (run for one in chapters for run in np.array_split(one, round(len(one) / _CHUNKS) or 1))
    return [Span(chunks[run[0]].start, chunks[run[-1]].end) for run in runs]


def segment_vectors(segments: Sequence[Span], chunks: Sequence[Span], vectors: Floats) -> Floats:
    """The direction in which each differs from its book, whose names and style say nothing."""
    centred = vectors - vectors.mean(axis=0)
    sums = np.zeros((len(segments), vectors.shape[1]), dtype=np.float32)
    for place, segment in enumerate(segments):
        for chunk in overlapping(chunks, segment):
            sums[place] += segment.overlap(chunks[chunk]) * centred[chunk]
    return unit(sums)
