"""The stars, and each graph's edges, communities and centralities."""

from typing import Any

from django.db.models import Model

from analysis.networks.cooccurrence import weights
from analysis.networks.graphs import LOUVAIN, Network
from analysis.networks.null_models import modularity_test
from annotations import bulk
from annotations.models import Book, Edge, Graph, Node, Star
from narrdb.networks.graphs import PLACE_GRAPHS, BookGraphs
from narrdb.pipeline.memory import remembered_evidence
from narrdb.pipeline.stage import Progress, Stage

_SEED = 0

Records = dict[type[Model], list[dict[str, Any]]]


class NetworksStage(Stage[Records]):
    name = "networks"
    version = 4
    after = ("speakers",)

    def parameters(self, language: str) -> dict[str, Any]:
        return {"communities": LOUVAIN, "seed": _SEED}

    def compute(self, book: Book, progress: Progress) -> Records:
        graphs = BookGraphs(book, words=remembered_evidence(book).words)
        found: Records = {Star: [], Edge: [], Node: []}
        for graph in Graph.values:
            about = {"book_id": book.pk, "graph": graph}
            cooccurrences = graphs.cooccurrences(graph)
            network = Network(weights(cooccurrences))
            test = modularity_test(cooccurrences, graphs.places, LOUVAIN, _SEED)
            communities = network.communities(LOUVAIN, _SEED)
            of_graph = about | {"modularity": communities.modularity}
            of_graph |= {"modularity_chance": test and test.chance, "modularity_p": test and test.p}
            found[Edge] += [
                about | {"source_id": source, "target_id": target, "weight": weight}
                for (source, target), weight in network.weights.items()
            ]
            found[Node] += [
                of_graph
                | {
                    "entity_id": node,
                    "community": communities.membership[node],
                    "centralities": own,
                }
                for node, own in network.centralities().items()
            ]
            found[Star] += [
                about
                | {"place_id": star.place, "start_char": star.span.start, "end_char": star.span.end}
                | {"token": graphs.token(star.span.start)}
                | {
                    "characters": [
                        [who, at, graphs.token(at)] for who, at in star.characters.items()
                    ]
                }
                for star in (graphs.stars(graph) if graph in PLACE_GRAPHS else ())
            ]
        return found

    def store(self, book: Book, result: Records) -> None:
        for model, records in result.items():
            model._default_manager.filter(book=book).delete()
            bulk.insert(model, records)
