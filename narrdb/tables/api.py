"""Each table, page by page."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from narrdb.tables.cursors import cursor_at, key_in
from narrdb.tables.parameters import BooksPageParameters, PageParameters, selected
from narrdb.tables.schemas import ERRORS, STALE, filter_parameters, page_of
from narrdb.tables.table import Table


def table_view(table: Table) -> type[APIView]:
    class TableView(APIView):
        @extend_schema(
            operation_id=f"list_{table.name}",
            summary=table.description,
            tags=["tables"],
            parameters=[_parameters(table), *filter_parameters(table)],
            responses={200: page_of(table), **ERRORS, **(STALE if table.stages else {})},
        )
        def get(self, request: Request) -> Response:
            return Response(_page(table, request))

    return TableView


def _parameters(table: Table) -> type[PageParameters]:
    return BooksPageParameters if table.book_column else PageParameters


def _page(table: Table, request: Request) -> dict[str, Any]:
    selection, given = selected(table, request, _parameters(table))
    after = key_in(table, given["cursor"]) if "cursor" in given else []
    rows, key = selection.page(given["limit"], after)
    following = None
    if key:
        following = replace_query_param(
            request.build_absolute_uri(), "cursor", cursor_at(table, key)
        )
    return {"next": following, "results": rows}
