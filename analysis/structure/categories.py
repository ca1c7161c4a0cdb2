"""Give each segment the category whose examples and labelled segments it is nearest."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from analysis.document.arrays import Floats
from analysis.document.language import NO_CATEGORY
from analysis.encoder.base import unit

# A category's sentences count as this many labelled segments.
_EXAMPLES_WEIGHT = 3
# Most pages of most books are none of these, so a category must win by this cosine.
_MARGIN = 0.08
_SHARPNESS = 15


def prototypes(examples: Mapping[str, Floats], taught: Sequence[tuple[str, Floats]] = ()) -> Floats:
    """Rocchio's: a row for each category, from its sentences' and its segments' vectors."""
    means = np.array([vectors.mean(axis=0) for vectors in examples.values()])
    sums = _EXAMPLES_WEIGHT * unit(means - means.mean(axis=0))
    places = {name: place for place, name in enumerate(examples)}
    for name, vector in taught:
        if name in places:
            sums[places[name]] += vector
    return unit(sums)


def classify(segments: Floats, names: Sequence[str], rows: Floats) -> list[tuple[str, float]]:
    """Each one's category, and its share of the evidence, which is not calibrated."""
    scores = segments @ rows.T
    none = names.index(NO_CATEGORY)
    scores[:, none] = np.maximum(scores[:, none], 0) + _MARGIN
    shares = scipy.special.softmax(_SHARPNESS * scores, axis=1)
    return [(names[row.argmax()], float(row.max())) for row in shares]
