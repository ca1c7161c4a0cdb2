"""A book's network as a file that igraph, NetworkX and Gephi open."""

from io import BytesIO

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotations.models import Book
from narrdb.console import printable
from narrdb.networks import metrics
from narrdb.networks.selection import NetworkForm, SelectedNetwork
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.tables.formats import CSV
from narrdb.web.api import DownloadView, download, file_responses, operation

MEDIA_TYPES = {
    "graphml": "application/graphml+xml",
    "gexf": "application/gexf+xml",
    "csv": "text/csv",
}
_EDGE_COLUMNS = ("source", "target", "weight", "source_id", "target_id")
_PARAMETERS = [
    OpenApiParameter(name, enum=[key for key, _ in choices], default=field.initial)
    if (choices := getattr(field, "choices", None))
    else OpenApiParameter(
        name,
        str if name == "work" else int,
        description=f"{field.label or name}. {field.help_text}",
    )
    for name, field in NetworkForm.base_fields.items()
]


class NetworkView(DownloadView):
    @operation(
        "export",
        "network",
        file_responses(MEDIA_TYPES.values()),
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES)),
            *_PARAMETERS,
        ],
    )
    def get(self, request: Request, slug: str, extension: str) -> StreamingHttpResponse:
        """One of a book's graphs, with its communities and centralities."""
        if extension not in MEDIA_TYPES:
            raise NotFound(f"Choose one of {', '.join(MEDIA_TYPES)}.")
        book = get_object_or_404(Book, slug=slug)
        given = NetworkForm.of(request.query_params.dict()).checked()
        require_fresh(Scope.of_book(book, "speakers"))
        chosen = SelectedNetwork(book, given)
        name = f"{chosen.stem}-{chosen.graph}.{extension}"
        return download([network_file(chosen, extension)], name, MEDIA_TYPES[extension])


def network_file(chosen: SelectedNetwork, extension: str) -> bytes:
    """Return the network as GraphML or GEXF, or its list of edges as CSV."""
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
