"""Build an axis from its poles, and score vectors on it."""

from analysis.document.arrays import Floats
from analysis.encoder.base import unit


def semantic_axis(positive: Floats, negative: Floats) -> Floats:
    """unit(P - N), where a pole is the unit mean of its words' unit vectors."""
    return unit(unit(unit(positive).mean(axis=0)) - unit(unit(negative).mean(axis=0)))


def project(vectors: Floats, axis: Floats) -> Floats:
    """The cosine of each vector with the axis."""
    return unit(vectors) @ unit(axis)
