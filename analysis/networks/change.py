"""How the communities change from chapter to chapter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import igraph

from analysis.networks.contacts import Contact, weights
from analysis.networks.graphs import Communities, Network
from analysis.spans import Span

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
    contacts: Sequence[Contact],
    chapters: Sequence[Span],
    whole: Communities,
    method: str,
    seed: int,
) -> Iterator[Chapter]:
    before: dict[int, int] = {}
    for position, (start, end) in enumerate(chapters):
        network = Network(weights(one for one in contacts if start <= one.span.start < end))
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
