"""A book's arcs as a figure, and the parameters of every figure."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotations.models import Book
from narrdb.books.figures import STAGES, ArcsForm, EmotionForm, book_figure, scope_of
from narrdb.charts import MEDIA_TYPES, STYLES, WIDTHS, Format, as_image
from narrdb.pipeline.freshness import require_fresh
from narrdb.tables.parameters import Parameters
from narrdb.web.downloads import DownloadView, download, file_responses

_CHOICES = {"arcs": ArcsForm.base_fields, "emotion and shape": EmotionForm.base_fields}


class PrintParameters(Parameters):
    width = serializers.ChoiceField(
        list(WIDTHS),
        default=Format.width,
        help_text=" or ".join(f"{mm} mm" for mm in WIDTHS.values()) + ".",
    )
    style = serializers.ChoiceField(STYLES, default=Format.style)  # type: ignore[assignment]


class BookFigureView(DownloadView):
    @extend_schema(
        operation_id="book_figure",
        summary="A book's arcs, a voice's emotion arc or the story's shape, or its caption.",
        tags=["export"],
        parameters=[
            OpenApiParameter("name", location="path", enum=list(STAGES)),
            OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES)),
            PrintParameters,
            *(
                OpenApiParameter(name, description=f"For {figures}.")
                for figures, names in _CHOICES.items()
                for name in names
            ),
        ],
        responses=file_responses(MEDIA_TYPES.values()),
    )
    def get(self, request: Request, slug: str, name: str, extension: str) -> StreamingHttpResponse:
        if name not in STAGES or extension not in MEDIA_TYPES:
            raise NotFound(f"Choose {' or '.join(STAGES)}, as {' or '.join(MEDIA_TYPES)}.")
        book, query = get_object_or_404(Book, slug=slug), request.query_params
        own = [one for names in _CHOICES.values() for one in names]
        chosen = Format.of(PrintParameters.of(request, own))
        require_fresh(scope_of(book, name))
        chart = book_figure(book, name, {one: query[one] for one in own if one in query})
        stem = "-".join(filter(None, [slug, name, query.get("axis")]))
        data = as_image(chart, extension, chosen)
        return download([data], f"{stem}.{extension}", MEDIA_TYPES[extension])
