"""Each table, page by page or as one download."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from narrdb.api.cursors import cursor_after, key_in
from narrdb.api.parameters import FilterParameters, PageParameters
from narrdb.api.schemas import ERRORS, ErrorSerializer, page_of
from narrdb.tables.catalogue import TABLES
from narrdb.tables.formats import FORMATS, Format
from narrdb.tables.rows import Selection, select
from narrdb.tables.table import Table


def table_view(table: Table) -> type[APIView]:
    class TableView(APIView):
        @extend_schema(
            operation_id=f"list_{table.name}",
            summary=table.description,
            tags=["tables"],
            parameters=[PageParameters],
            responses={200: page_of(table), **ERRORS},
        )
        def get(self, request: Request) -> Response:
            return Response(_page(table, request))

    return TableView


def _page(table: Table, request: Request) -> dict[str, Any]:
    given = PageParameters.of(request)
    selection = select(table, book=given.get("book"), collection=given.get("collection"))
    after = key_in(table, given["cursor"]) if "cursor" in given else []
    # One row more than asked for shows whether there is another page.
    rows = selection.page(given["limit"] + 1, after)
    following = None
    if len(rows) > given["limit"]:
        rows.pop()
        cursor = cursor_after(table, rows[-1])
        following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
    return {"next": following, "results": rows}


class ExportView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The extension decides the format, whatever the client says that it accepts."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        operation_id="export",
        summary="A whole table as one file, from one snapshot.",
        tags=["export"],
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            FilterParameters,
        ],
        responses={
            **{(200, each.media_type): OpenApiTypes.BINARY for each in FORMATS.values()},
            **{(status, "application/json"): ErrorSerializer for status in (*ERRORS, 404)},
        },
    )
    def get(self, request: Request, table: str, extension: str) -> StreamingHttpResponse:
        if table not in TABLES or extension not in FORMATS:
            raise NotFound(f"Choose one of {', '.join(TABLES)}, as {' or '.join(FORMATS)}.")
        given = FilterParameters.of(request)
        chosen = FORMATS[extension]
        name = "-".join([*given.values(), table]).replace("/", "-")
        return StreamingHttpResponse(
            _download(select(TABLES[table], **given), chosen),
            content_type=f"{chosen.media_type}; charset=utf-8",
            headers={
                "Content-Disposition": content_disposition_header(True, f"{name}.{extension}")
            },
        )


def _download(selection: Selection, chosen: Format) -> Iterator[bytes]:
    with closing(selection.stream()) as rows:
        yield from chosen.as_file(selection.table.column_names, rows)
