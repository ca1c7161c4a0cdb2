"""A book's network as a file."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotations.models import Book
from narrdb.networks.choosing import Chosen, NetworkForm
from narrdb.networks.files import MEDIA_TYPES, network_file
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.web.api import DownloadView, download, file_responses

_PARAMETERS = [
    OpenApiParameter(name, enum=[key for key, _ in choices], default=field.initial)
    if (choices := getattr(field, "choices", None))
    else OpenApiParameter(name, int, description=f"{field.label or name}. {field.help_text}")
    for name, field in NetworkForm.base_fields.items()
]


class NetworkView(DownloadView):
    @extend_schema(
        operation_id="network",
        summary="One of a book's graphs, with its communities and centralities.",
        tags=["export"],
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES)),
            *_PARAMETERS,
        ],
        responses=file_responses(MEDIA_TYPES.values()),
    )
    def get(self, request: Request, slug: str, extension: str) -> StreamingHttpResponse:
        if extension not in MEDIA_TYPES:
            raise NotFound(f"Choose one of {', '.join(MEDIA_TYPES)}.")
        book = get_object_or_404(Book, slug=slug)
        given = NetworkForm.of(request.query_params.dict()).checked()
        require_fresh(Scope.of_book(book, "speakers"))
        chosen = Chosen(book, given)
        name = f"{chosen.stem}-{chosen.graph}.{extension}"
        return download([network_file(chosen, extension)], name, MEDIA_TYPES[extension])
