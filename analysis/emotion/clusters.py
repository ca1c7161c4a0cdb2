"""The shapes that stories share, by Ward's method, SVD and a Kohonen map, and their tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import numpy as np
import scipy
from minisom import MiniSom
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage

from analysis.document.arrays import Doubles
from analysis.emotion.shapes import MODELLED_TERMS, Shape, accumulate, low_pass
from analysis.inference.authors import Codes
from analysis.inference.permutation_tests import PermutationTest

SURROGATES = 199
_MAP_STEPS = 5000


@dataclass(frozen=True)
class Modes:
    curves: Doubles  # modes x points, each ending higher than it starts
    shares: Doubles  # of the sum of squares
    weights: Doubles  # arcs x modes


@dataclass(frozen=True)
class SharedShapeTests:
    """How much the arcs have in common, beside corpora of surrogate arcs."""

    clusters: PermutationTest  # the share of the variance that lies between Ward's clusters
    modes: list[PermutationTest]  # each SVD mode's share


def ward(curves: Doubles, clusters: int) -> tuple[Doubles, NDArray[np.int64]]:
    """Return SciPy's linkage by Ward's method, and each arc's cluster, numbered from 1 by size."""
    tree = linkage(curves, "ward")
    found = cut_tree(tree, min(clusters, len(curves))).ravel()
    by_size = np.argsort(-np.bincount(found), kind="stable")
    return tree, 1 + np.argsort(by_size)[found]


def svd_modes(curves: Doubles, count: int) -> Modes:
    """Return the first modes of the arcs' singular value decomposition."""
    weights, sizes, modes = np.linalg.svd(curves, full_matrices=False)
    signs = np.where(modes[:, -1] >= modes[:, 0], 1, -1)
    shares = sizes**2 / (sizes**2).sum()
    return Modes(
        (modes * signs[:, None])[:count], shares[:count], (weights * sizes * signs)[:, :count]
    )


def kohonen_map(curves: Doubles, side: int, *, seed: int = 0) -> tuple[Doubles, NDArray[np.int64]]:
    """Fit a self-organising map. Return its nodes' arcs, and each arc's nearest row and column."""
    som = MiniSom(side, side, curves.shape[1], sigma=side / 3, random_seed=seed)
    som.train(curves, _MAP_STEPS, random_order=True)
    return som.get_weights(), np.array([som.winner(curve) for curve in curves])


def against_surrogates(
    shapes: Sequence[Shape],
    authors: Codes,
    random: np.random.Generator,
    *,
    clusters: int,
    modes: int,
    terms: int,
    draws: int = SURROGATES,
) -> SharedShapeTests:
    """Score the z-scored arcs against two nulls, and return for each score the harder test.

    In one null each story is replaced by its red noise, and in the other it is begun at a random
    point. Red noise alone is too even: a fifth of corpora of rotated novels had clusters by it.
    One author's surrogates are as alike as that author's books are, so a habit of hers is not taken
    for a shape that writers share.
    """
    noises, rotations = np.empty((2, draws, len(shapes), terms))
    for author in np.unique(authors):
        own, starts = np.flatnonzero(authors == author).tolist(), random.random(draws)
        normals = random.standard_normal((draws, len(own), MODELLED_TERMS))
        likeness = _directions(np.array([shapes[book].noise.whitened(terms) for book in own]))
        normals[..., :terms] = likeness @ random.standard_normal((draws, terms, terms))
        for place, book in enumerate(own):
            noise = shapes[book].noise
            smoothing = _smoothing(noise.segments, terms)
            noises[:, book] = noise.colour(normals[:, place], random) @ smoothing
            rotations[:, book] = noise.rotated(starts) @ smoothing
    # Cosine terms keep the distances between z-scored arcs, in a tenth of the numbers.
    observed = _cosine_terms(np.array([shape.smoothed for shape in shapes]), terms)
    scores = (_shares(one, clusters, modes) for one in (observed[None], noises, rotations))
    tests = [
        max((PermutationTest(float(own), null) for null in nulls), key=attrgetter("p", "chance"))
        for (own,), *nulls in zip(*scores, strict=True)
    ]
    return SharedShapeTests(tests[0], tests[1:])


def _shares(corpora: Doubles, clusters: int, modes: int) -> Doubles:
    """Scores x corpora: the share of the variance between the clusters, then in each mode."""
    corpora = _directions(corpora)
    sizes = np.linalg.svd(corpora, compute_uv=False)[:, :modes]
    return np.vstack([[_between(one, clusters) for one in corpora], sizes.T**2 / corpora.shape[1]])


def _between(points: Doubles, clusters: int) -> float:
    """Half a join's squared height is what it adds to the sum of squares within clusters."""
    squares = linkage(points, "ward")[::-1, 2] ** 2
    return float(squares[: clusters - 1].sum() / squares.sum()) if squares.any() else 0.0


def _directions(rows: Doubles) -> Doubles:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=1e-12))


def _cosine_terms(curves: Doubles, terms: int) -> Doubles:
    return np.asarray(scipy.fft.dct(curves)[:, 1 : terms + 1])


@lru_cache(maxsize=32)
def _smoothing(segments: int, terms: int) -> Doubles:
    """The matrix that takes the cosine terms of the segments to those of the smoothed arc."""
    waves = scipy.fft.idct(np.eye(MODELLED_TERMS + 1)[1:], n=segments)
    return _cosine_terms(low_pass(accumulate(waves, np.ones_like(waves)), terms), terms)
