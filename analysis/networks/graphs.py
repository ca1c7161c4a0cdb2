"""Weighted graphs: community detection, centralities, layout, and change between chapters.

igraph is imported where it is used, since every command imports this module.
"""

import random
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import scipy

from analysis.document.arrays import Doubles

Weights = Mapping[tuple[int, int], int]

LOUVAIN, LEIDEN = METHODS = ("louvain", "leiden")
CENTRALITIES = ("degree", "strength", "betweenness", "closeness", "pagerank")
# igraph has one generator for the whole process.
_GENERATOR = threading.Lock()
# Following the paths from every node takes time by the square of the graph's size.
MOST_EXACT, _SOURCES = 1500, 300
_FEWEST_SHARED = 3  # nodes, on which two chapters are compared


@dataclass(frozen=True)
class Communities:
    """A partition of a network's nodes."""

    membership: dict[int, int]  # numbered from 1, the heaviest first
    modularity: float | None

    def __len__(self) -> int:
        return max(self.membership.values(), default=0)

    def members(self, number: int) -> list[int]:
        return [node for node, own in self.membership.items() if own == number]


class Network:
    """An undirected graph with integer weights."""

    def __init__(self, weights: Weights) -> None:
        import igraph

        self.weights = dict(sorted(weights.items()))
        self.nodes = sorted({node for pair in weights for node in pair})
        places = {node: place for place, node in enumerate(self.nodes)}
        edges = [(places[source], places[target]) for source, target in self.weights]
        self._graph = igraph.Graph(
            len(places), edges, edge_attrs={"weight": list(self.weights.values())}
        )

    def among(self, nodes: set[int]) -> "Network":
        """Return the subgraph of these nodes."""
        return Network({pair: n for pair, n in self.weights.items() if nodes.issuperset(pair)})

    @property
    def strengths(self) -> dict[int, int]:
        """The sum of the weights of each node's edges."""
        sums = self._graph.strength(weights="weight") if self.nodes else ()
        return dict(zip(self.nodes, map(round, sums), strict=True))

    def communities(self, method: str = LOUVAIN, seed: int = 0) -> Communities:
        """Detect communities by the Louvain or the Leiden method."""
        if not self.nodes:
            return Communities({}, None)
        with _seeded(seed):
            if method == LOUVAIN:
                found = self._graph.community_multilevel(weights="weight").membership
            else:
                options = {"weights": "weight", "n_iterations": -1}
                found = self._graph.community_leiden("modularity", **options).membership
        totals = np.bincount(found, list(self.strengths.values()))
        numbers = 1 + np.argsort(np.argsort(-totals, kind="stable"))
        membership = dict(zip(self.nodes, numbers[found].tolist(), strict=True))
        return Communities(membership, self._graph.modularity(found, weights="weight"))

    def centralities(self) -> dict[int, dict[str, float]]:
        """Return each node's `CENTRALITIES`.

        An edge's length is 1 / its weight. Closeness is harmonic, so the graph may be disconnected.
        Beyond `MOST_EXACT` nodes, paths are followed from a sample only (Brandes and Pich 2007).
        """
        if not self.nodes:
            return {}
        graph, size = self._graph, len(self.nodes)
        lengths = [1 / weight for weight in self.weights.values()]
        pairs = max(1, (size - 1) * (size - 2) / 2)
        if size <= MOST_EXACT:
            between = np.array(graph.betweenness(weights=lengths))
            closeness = graph.harmonic_centrality(weights=lengths)
        else:
            sources = sorted(random.Random(0).sample(range(size), _SOURCES))
            between = (
                np.array(graph.betweenness(weights=lengths, sources=sources)) * size / _SOURCES
            )
            apart = self._distances(sources, np.array(lengths))
            nearness = np.divide(1, apart, out=np.zeros_like(apart), where=apart > 0)
            closeness = (nearness.sum(axis=0) / (apart > 0).sum(axis=0)).tolist()
        columns = (
            graph.degree(),
            self.strengths.values(),
            (between / pairs).tolist(),
            closeness,
            graph.pagerank(weights="weight"),
        )
        rows = (dict(zip(CENTRALITIES, row, strict=True)) for row in zip(*columns, strict=True))
        return dict(zip(self.nodes, rows, strict=True))

    def _distances(self, sources: list[int], lengths: Doubles) -> Doubles:
        """Sources x nodes. No path passes through a leaf, and a huge graph is mostly leaves."""
        ends, size = np.array(self._graph.get_edgelist()), len(self.nodes)
        is_leaf = np.bincount(ends.ravel()) == 1
        ends = np.where(is_leaf[ends[:, :1]], ends[:, ::-1], ends)
        is_twig = is_leaf[ends[:, 1]]
        # Each node's place in the core, or that of the node from which it hangs, and how far.
        hubs, reach = np.arange(size), np.zeros(size)
        hubs[ends[is_twig, 1]], reach[ends[is_twig, 1]] = ends[is_twig, 0], lengths[is_twig]
        core, places = np.unique(hubs, return_inverse=True)
        edges = tuple(places[ends[~is_twig]].T)
        inner = scipy.sparse.csr_array((lengths[~is_twig], edges), shape=(len(core),) * 2)
        found = scipy.sparse.csgraph.dijkstra(inner, directed=False, indices=places[sources])
        apart: Doubles = found[:, places] + reach + reach[sources, None]
        apart[np.arange(len(sources)), sources] = 0
        return apart

    def tree(self) -> Doubles:
        """Return the order in which greedy modularity joins the nodes, as SciPy's linkage."""
        size = len(self.nodes)
        merges = list(self._graph.community_fastgreedy(weights="weight").merges)
        roots = sorted(set(range(size + len(merges))) - {node for pair in merges for node in pair})
        while len(roots) > 1:
            merges.append((roots.pop(), roots.pop()))
            roots.append(size + len(merges) - 1)
        sizes = [1] * size
        for left, right in merges:
            sizes.append(sizes[left] + sizes[right])
        return np.array(
            [(*pair, step + 1, sizes[size + step]) for step, pair in enumerate(merges)], float
        )

    def layout(self, communities: Communities, seed: int = 0) -> dict[int, tuple[float, float]]:
        """Return Kamada-Kawai positions from 0 to 1, with each community drawn together."""
        if not self.nodes:
            return {}
        own, size = communities.membership, len(self.nodes)
        lengths = [(1 if own[a] == own[b] else 2.2) / n**0.2 for (a, b), n in self.weights.items()]
        # A far hub keeps parts that no edge joins on the page.
        joined = self._graph.copy()
        joined.add_vertex()
        joined.add_edges((size, node) for node in range(size))
        with _seeded(seed):
            placed = joined.layout_kamada_kawai(weights=lengths + [2.2] * size)
        points = np.array(placed.coords)[:size]
        points -= points.min(axis=0)
        points /= np.where(points.max(axis=0) > 0, points.max(axis=0), 1)
        return dict(zip(self.nodes, map(tuple, _spread(points).tolist()), strict=True))


@dataclass(frozen=True)
class ChapterCommunities:
    """One chapter's communities, and how they relate to the book's and the last chapter's."""

    position: int
    communities: Communities
    # For each node, the whole book's community that weighs most in its own here.
    book_community: dict[int, int]
    # Normalised mutual information with the last chapter that had a network, on their shared nodes.
    continuity: float | None


def communities_by_chapter(
    chapters: Iterable[Weights], whole: Communities, method: str, seed: int
) -> Iterator[ChapterCommunities]:
    """Yield the communities of each chapter that has edges, given each chapter's weights."""
    import igraph

    before: dict[int, int] = {}
    for position, edges in enumerate(chapters):
        network = Network(edges)
        if not len(found := network.communities(method, seed)):
            continue
        votes: dict[int, Counter[int]] = {}
        for node, strength in network.strengths.items():
            votes.setdefault(found.membership[node], Counter())[whole.membership[node]] += strength
        book_community = {
            node: votes[own].most_common(1)[0][0] for node, own in found.membership.items()
        }
        shared, continuity = sorted(before.keys() & found.membership.keys()), None
        if len(shared) >= _FEWEST_SHARED:
            sides = ([side[node] for node in shared] for side in (before, found.membership))
            continuity = igraph.compare_communities(*sides, method="nmi")
        yield ChapterCommunities(position, found, book_community, continuity)
        before = found.membership


def _spread(points: Doubles) -> Doubles:
    """Push apart the points whose names would overlap. A name is wider than it is high."""
    room = np.array([0.11, 0.06])
    points = points + np.random.default_rng(0).normal(0, 1e-3, points.shape)
    for _ in range(200):
        gaps = (points[:, None] - points) / room
        distances = np.linalg.norm(gaps, axis=2, keepdims=True) + 1e-9
        pushes = (gaps / distances * np.maximum(1 - distances, 0)).sum(axis=1)
        points = np.clip(points + 0.2 * room * pushes, 0, 1)
    return points


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    import igraph

    with _GENERATOR:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)
