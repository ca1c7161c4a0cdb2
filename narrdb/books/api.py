"""The API for one book: its upload, status, text, rerun and figures."""

from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from analysis.readers.archives import MAX_ARCHIVE_BYTES, too_large
from annotations.actions.books import retry
from annotations.actions.ingest import Ingest, IngestedFile
from annotations.admin.base import signed_in
from annotations.labelling.api_forms import Offset, Text
from annotations.models import Book
from annotations.permissions import require
from narrdb.books.figures import STAGES, ArcsForm, book_figure, scope_of
from narrdb.charts.files import MEDIA_TYPES, PrintFormat, as_image
from narrdb.charts.pages import PrintParameters
from narrdb.emotion.forms import EmotionForm
from narrdb.pipeline.freshness import require_fresh
from narrdb.tables.api import table_view
from narrdb.web.api import (
    CHANGE_ERRORS,
    FINDING_ERRORS,
    WRITE_ERRORS,
    DownloadView,
    Parameters,
    download,
    file_responses,
    operation,
    validated,
)

_CHOICES = {"arcs": ArcsForm.base_fields, "emotion and shape": EmotionForm.base_fields}

_FORM_BYTES = 10_000  # of a request, beside its file


class BookFigureView(DownloadView):
    @operation(
        "export",
        "book_figure",
        file_responses(MEDIA_TYPES.values()),
        parameters=[
            OpenApiParameter("name", location="path", enum=list(STAGES)),
            OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES)),
            PrintParameters,
            *(
                OpenApiParameter(name, description=f"For {figures}.")
                for figures, names in _CHOICES.items()
                for name in names
                if name != "work"
            ),
            OpenApiParameter("work", description=ArcsForm.base_fields["work"].help_text),
        ],
    )
    def get(self, request: Request, slug: str, name: str, extension: str) -> StreamingHttpResponse:
        """A book's arcs, a voice's emotion arc or the story's shape, or its caption."""
        if name not in STAGES or extension not in MEDIA_TYPES:
            raise NotFound(f"Choose {' or '.join(STAGES)}, as {' or '.join(MEDIA_TYPES)}.")
        book, query = get_object_or_404(Book, slug=slug), request.query_params
        own = [one for names in _CHOICES.values() for one in names]
        chosen = PrintFormat.of(PrintParameters.of(request, own))
        require_fresh(scope_of(book, name))
        chart = book_figure(book, name, {one: query[one] for one in own if one in query})
        stem = "-".join(filter(None, [slug, name, query.get("axis")]))
        data = as_image(chart, extension, chosen)
        return download([data], f"{stem}.{extension}", MEDIA_TYPES[extension])


class StageSerializer(serializers.Serializer):
    stage = serializers.CharField()
    status = serializers.CharField(help_text="waiting, running, done or failed.")
    progress = serializers.FloatField(help_text="From 0 to 1, while running.")
    error = serializers.CharField(allow_blank=True, help_text="Why it failed.")


class BookStatusSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    status = serializers.CharField(help_text="queued, running, ready or failed.")
    notices = serializers.ListField(child=serializers.CharField())
    stages = StageSerializer(source="runs", many=True)


class Upload(serializers.Serializer):
    file = serializers.FileField(help_text="A book, or an archive of books.")
    slug = Text(default="", help_text="For a single book. By default, made from its title.")
    collection = Text(default="", help_text="Put the books in this collection.")
    form = Text(default="", help_text="prose, play or screenplay. By default it is detected.")
    language = Text(default="", help_text="A code such as en. By default it is detected.")


class OutcomeSerializer(serializers.Serializer):
    file = serializers.CharField()
    book = BookStatusSerializer(allow_null=True, help_text="Null if the file was not stored.")
    is_new = serializers.BooleanField(help_text="False if that text was there already.")
    refusal = serializers.CharField(allow_blank=True, help_text="Why it was not stored.")


class UploadedSerializer(serializers.Serializer):
    results = OutcomeSerializer(many=True)


class BooksView(table_view("books")):  # type: ignore[misc]
    parser_classes = (MultiPartParser,)

    @operation(
        "books",
        "upload",
        {201: UploadedSerializer, 200: UploadedSerializer, **WRITE_ERRORS},
        request=Upload,
    )
    def post(self, request: Request) -> Response:
        """As a curator, add books and queue their analysis. 200 if none of them is new."""
        user = signed_in(request)
        require(user, "add_book")
        if int(request.headers.get("Content-Length") or 0) > MAX_ARCHIVE_BYTES + _FORM_BYTES:
            raise UserError(f"Upload less at once: {too_large('the file', MAX_ARCHIVE_BYTES)}")
        given = dict(validated(Upload(data=request.data), "An upload"))
        if len(request.FILES.getlist("file")) > 1:
            raise UserError("Send one file at a time, or an archive of them.")
        file = given.pop("file")
        ingest = Ingest(
            user, **given | {name: given[name].lower() for name in ("form", "language")}
        )
        ingest.check()
        results = list(map(_result, ingest.add_file(file.name, file.read())))
        if not any(result["book"] for result in results):
            raise UserError(results[0]["refusal"] if results else f"{file.name} holds no book.")
        status = 201 if any(result["is_new"] for result in results) else 200
        return Response(UploadedSerializer({"results": results}).data, status)


class BookView(APIView):
    @operation("books", "book_status", {200: BookStatusSerializer, **FINDING_ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """How far a book's analysis has come."""
        Parameters.of(request)
        return Response(BookStatusSerializer(_book(slug)).data)


class RerunView(APIView):
    @operation("books", "rerun", {202: BookStatusSerializer, **CHANGE_ERRORS}, request=None)
    def post(self, request: Request, slug: str) -> Response:
        """As a curator, queue a book's stale or failed stages. Safe to repeat."""
        book = _book(slug)
        retry(book, user=signed_in(request))
        return Response(BookStatusSerializer(book).data, 202)


class SpanParameters(Parameters):
    start_char = Offset(default=0, help_text="In code points.")
    end_char = Offset(required=False, help_text="Just past the end. By default, the text's end.")


class TextSerializer(serializers.Serializer):
    book = serializers.CharField()
    start_char = serializers.IntegerField()
    end_char = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)


class TextView(APIView):
    @operation(
        "books", "book_text", {200: TextSerializer, **FINDING_ERRORS}, parameters=[SpanParameters]
    )
    def get(self, request: Request, slug: str) -> Response:
        """A book's text, or a span of it."""
        book, given = _book(slug), SpanParameters.of(request)
        start, end = given["start_char"], given.get("end_char", book.length)
        if not start <= end <= book.length:
            raise UserError(f"Give start_char and end_char in order, from 0 to {book.length}.")
        span = {"book": slug, "start_char": start, "end_char": end, "text": book.text[start:end]}
        return Response(TextSerializer(span).data)


def _result(outcome: IngestedFile) -> dict[str, Any]:
    if outcome.added:
        found = {"book": outcome.added.book, "is_new": outcome.added.is_new, "refusal": ""}
    else:
        refusal = outcome.refusal or f"{outcome.name} holds metadata, not a book."
        found = {"book": None, "is_new": False, "refusal": refusal}
    return {"file": outcome.name, **found}


def _book(slug: str) -> Book:
    if book := Book.objects.filter(slug=slug).first():
        return book
    raise NotFound(f"No book has the slug {slug!r}.")
