"""A network as a file that igraph, NetworkX and Gephi open."""

from io import BytesIO

from narrdb.console import printable
from narrdb.networks import metrics
from narrdb.networks.choosing import Chosen
from narrdb.tables.formats import CSV

MEDIA_TYPES = {
    "graphml": "application/graphml+xml",
    "gexf": "application/gexf+xml",
    "csv": "text/csv",
}
_EDGE_COLUMNS = ("source", "target", "weight", "source_id", "target_id")


def network_file(chosen: Chosen, extension: str) -> bytes:
    """CSV is the list of edges."""
    if extension == "csv":
        return b"".join(CSV.as_file(_EDGE_COLUMNS, metrics.edges(chosen)))
    import networkx

    graph, file = networkx.Graph(name=f"{chosen.stem} {chosen.graph}"), BytesIO()
    for node in metrics.nodes(chosen):
        # XML cannot hold control codes. Gephi shows `label`, and igraph `name`.
        name = printable(node.pop("name"))
        graph.add_node(node.pop("id"), label=name, name=name, **node)
    graph.add_weighted_edges_from(
        (*pair, weight) for pair, weight in chosen.network.weights.items()
    )
    (networkx.write_gexf if extension == "gexf" else networkx.write_graphml)(graph, file)
    return file.getvalue()
