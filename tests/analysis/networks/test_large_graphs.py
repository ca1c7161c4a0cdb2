import networkx
import numpy as np
import pytest

from analysis.networks import graphs
from analysis.networks.graphs import Network


def test_sampled_centralities_are_near_the_exact_ones(monkeypatch):
    edges = networkx.barabasi_albert_graph(600, 2, seed=0).edges
    network = Network({pair: 1 + sum(pair) % 3 for pair in edges} | {(700, 701): 1})
    exact = network.centralities()
    monkeypatch.setattr(graphs, "MOST_EXACT", 500)

    sampled = network.centralities()

    for name in ("betweenness", "closeness"):
        true, found = (np.array([own[name] for own in one.values()]) for one in (exact, sampled))
        assert not np.array_equal(true, found)
        main = true.argsort()[-10:]
        assert found[main] == pytest.approx(true[main], rel=0.2)


@pytest.mark.parametrize("edges", [1, 15, 40, 90])
def test_closeness_from_every_source_is_exact_with_leaves_and_lone_pairs(monkeypatch, edges):
    graph = networkx.gnm_random_graph(50, edges, seed=edges)
    network = Network({pair: 1 + sum(pair) % 3 for pair in graph.edges})
    exact = network.centralities()
    monkeypatch.setattr(graphs, "MOST_EXACT", 0)
    monkeypatch.setattr(graphs, "_SOURCES", len(network.nodes))

    for node, found in network.centralities().items():
        assert found == pytest.approx(exact[node])
