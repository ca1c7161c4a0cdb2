"""Cut a book into segments, and classify each by its nearest category's centroid."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from analysis.document.arrays import Floats
from analysis.document.language import NO_CATEGORY
from analysis.document.spans import Span, overlapping
from analysis.encoder.base import unit

_CHUNKS = 3  # about a page
# A category's sentences count as this many labelled segments.
_EXAMPLES_WEIGHT = 3
# Most pages of most books are none of these, so a category must win by this cosine.
_MARGIN = 0.08
_SHARPNESS = 15


def cut_segments(
    chunks: Sequence[Span], sections: Sequence[Span], *, are_scenes: bool
) -> list[Span]:
    """Return each scene of a script, or else runs of about three chunks within a chapter."""
    if are_scenes and len(sections) > 1:
        return list(sections)
    middles = [(start + end) // 2 for start, end in chunks]
    cuts = np.searchsorted(middles, [section.start for section in sections])
    chapters = (part for part in np.split(np.arange(len(chunks)), cuts) if len(part))
    runs = (run for one in chapters for run in np.array_split(one, round(len(one) / _CHUNKS) or 1))
    return [Span(chunks[run[0]].start, chunks[run[-1]].end) for run in runs]


def segment_vectors(segments: Sequence[Span], chunks: Sequence[Span], vectors: Floats) -> Floats:
    """Return the direction in which each segment differs from its book.

    The book's mean is its names and its style, which say nothing of a segment's category.
    """
    centred = vectors - vectors.mean(axis=0)
    sums = np.zeros((len(segments), vectors.shape[1]), dtype=np.float32)
    for place, segment in enumerate(segments):
        for chunk in overlapping(chunks, segment):
            sums[place] += segment.overlap(chunks[chunk]) * centred[chunk]
    return unit(sums)


def prototypes(
    examples: Mapping[str, Floats], labelled: Sequence[tuple[str, Floats]] = ()
) -> Floats:
    """Return a Rocchio centroid for each category, from its examples and its labelled segments."""
    means = np.array([vectors.mean(axis=0) for vectors in examples.values()])
    sums = _EXAMPLES_WEIGHT * unit(means - means.mean(axis=0))
    places = {name: place for place, name in enumerate(examples)}
    for name, vector in labelled:
        if name in places:
            sums[places[name]] += vector
    return unit(sums)


def classify(segments: Floats, names: Sequence[str], centroids: Floats) -> list[tuple[str, float]]:
    """Return each segment's category, and its softmax score, which is not calibrated."""
    scores = segments @ centroids.T
    none = names.index(NO_CATEGORY)
    scores[:, none] = np.maximum(scores[:, none], 0) + _MARGIN
    shares = scipy.special.softmax(_SHARPNESS * scores, axis=1)
    return [(names[row.argmax()], float(row.max())) for row in shares]
