"""A table as one file, and a collection as one bundle."""

from collections.abc import Iterator
from contextlib import closing

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotations.finding import find_collection
from annotations.models.fields import NAME_LENGTH
from narrdb.pipeline.freshness import require_fresh
from narrdb.tables.bundle import bundle, scope_of
from narrdb.tables.catalogue import TABLES
from narrdb.tables.formats import FORMATS, PARQUET, Format
from narrdb.tables.parameters import FilterParameters, Parameters, selected
from narrdb.tables.rows import Selection
from narrdb.web.downloads import DownloadView, download, file_responses


class ExportView(DownloadView):
    @extend_schema(
        operation_id="export",
        summary="A table as one file, from one snapshot. It takes that table's filters too.",
        tags=["export"],
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            FilterParameters,
        ],
        responses=file_responses(each.media_type for each in FORMATS.values()),
    )
    def get(self, request: Request, table: str, extension: str) -> StreamingHttpResponse:
        if table not in TABLES or extension not in FORMATS:
            raise NotFound(f"Choose one of {', '.join(TABLES)}, as {' or '.join(FORMATS)}.")
        selection, given = selected(TABLES[table], request, FilterParameters)
        name = "-".join([*(given[part] for part in ("book", "collection") if part in given), table])
        chosen = FORMATS[extension]
        return download(_blocks(selection, chosen), f"{name}.{extension}", chosen.content_type)


def _blocks(selection: Selection, chosen: Format) -> Iterator[bytes]:
    with closing(selection.stream()) as rows:
        yield from chosen.as_file(selection.types, rows)


class BundleParameters(Parameters):
    collection = serializers.CharField(max_length=NAME_LENGTH, help_text="The collection's name.")
    tables = serializers.ChoiceField(
        list(FORMATS), default=PARQUET.name, help_text="The format of the tables inside."
    )
    texts = serializers.BooleanField(
        default=False, help_text="With the books' words, if you may pass them on."
    )


class BundleView(DownloadView):
    @extend_schema(
        operation_id="bundle",
        summary="A collection as one zip file to cite: its tables, and a manifest with checksums.",
        tags=["export"],
        parameters=[BundleParameters],
        responses=file_responses(["application/zip"]),
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        given = BundleParameters.of(request)
        collection = find_collection(given["collection"])
        require_fresh(scope_of(collection))
        blocks = bundle(collection, FORMATS[given["tables"]], texts=given["texts"])
        return download(blocks, f"{collection.name}.zip", "application/zip")
