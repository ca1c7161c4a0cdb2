"""Three ways to find the shapes that a corpus of arcs shares: Ward, SVD and a Kohonen map."""

from dataclasses import dataclass

import numpy as np
from minisom import MiniSom
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage

from analysis.axes.spectra import Doubles

_MAP_STEPS = 5000


@dataclass(frozen=True)
class Modes:
    curves: Doubles  # modes x points, each ending higher than it starts
    shares: Doubles  # of the sum of squares
    weights: Doubles  # arcs x modes


def ward(curves: Doubles, clusters: int) -> tuple[Doubles, NDArray[np.int64]]:
    """SciPy's linkage, and each arc's cluster, numbered from 1 by size."""
    tree = linkage(curves, "ward")
    found = cut_tree(tree, min(clusters, len(curves))).ravel()
    by_size = np.argsort(-np.bincount(found), kind="stable")
    return tree, 1 + np.argsort(by_size)[found]


def svd_modes(curves: Doubles, count: int) -> Modes:
    weights, sizes, modes = np.linalg.svd(curves, full_matrices=False)
    signs = np.where(modes[:, -1] >= modes[:, 0], 1, -1)
    shares = sizes**2 / (sizes**2).sum()
    return Modes(
        (modes * signs[:, None])[:count], shares[:count], (weights * sizes * signs)[:, :count]
    )


def kohonen_map(curves: Doubles, side: int, *, seed: int = 0) -> tuple[Doubles, NDArray[np.int64]]:
    """Each node's arc (side x side x points), and the row and column that each arc is nearest."""
    som = MiniSom(side, side, curves.shape[1], sigma=side / 3, random_seed=seed)
    som.train(curves, _MAP_STEPS, random_order=True)
    return som.get_weights(), np.array([som.winner(curve) for curve in curves])
