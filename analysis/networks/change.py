"""How the communities change from chapter to chapter."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import igraph

from analysis.networks.graphs import Communities, Network, Weights

_FEWEST_SHARED = 3  # nodes, on which two chapters are compared


@dataclass(frozen=True)
class Chapter:
    position: int
    communities: Communities
    # For each node, the whole book's community that weighs most in its own here.
    circles: dict[int, int]
    # Normalised mutual information with the last chapter that had a network, on their shared nodes.
    continuity: float | None


def by_chapter(
    chapters: Iterable[Weights], whole: Communities, method: str, seed: int
) -> Iterator[Chapter]:
    """The communities of each chapter that has edges, given the weights of each one's own."""
    before: dict[int, int] = {}
    for position, edges in enumerate(chapters):
        network = Network(edges)
        if not len(found := network.communities(method, seed)):
            continue
        votes: dict[int, Counter[int]] = {}
        for node, strength in network.strengths.items():
            votes.setdefault(found.membership[node], Counter())[whole.membership[node]] += strength
        circles = {node: votes[own].most_common(1)[0][0] for node, own in found.membership.items()}
        shared, continuity = sorted(before.keys() & found.membership.keys()), None
        if len(shared) >= _FEWEST_SHARED:
            sides = ([side[node] for node in shared] for side in (before, found.membership))
            continuity = igraph.compare_communities(*sides, method="nmi")
        yield Chapter(position, found, circles, continuity)
        before = found.membership
