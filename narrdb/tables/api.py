"""The API's routes for the tables: page by page, as one file, and as a collection's bundle."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NoReturn

from django.core import signing
from django.http import HttpRequest, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.lookups import find_collection
from annotations.models.fields import NAME_LENGTH
from narrdb.pipeline.freshness import require_fresh
from narrdb.tables.bundle import bundle, scope_of
from narrdb.tables.definitions import Table, Type
from narrdb.tables.formats import FORMATS, PARQUET, Format
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import Selection, filters_of, select
from narrdb.web.api import (
    ERRORS,
    MAX_PAGE,
    STALE,
    BookParameters,
    DownloadView,
    Parameters,
    download,
    file_responses,
    operation,
)

_FIELDS: dict[Type, Callable[..., serializers.Field]] = {
    Type.TEXT: serializers.CharField,
    Type.INTEGER: serializers.IntegerField,
    Type.BIGINT: serializers.IntegerField,
    Type.NUMBER: serializers.FloatField,
    Type.BOOLEAN: serializers.BooleanField,
    Type.TIME: serializers.DateTimeField,
    Type.TEXTS: lambda **options: serializers.ListField(child=serializers.CharField(), **options),
    Type.VECTOR: lambda **options: serializers.ListField(child=serializers.FloatField(), **options),
    Type.JSON: serializers.JSONField,
}
_PARAMETER_TYPES = {
    Type.TEXT: OpenApiTypes.STR,
    Type.INTEGER: OpenApiTypes.INT,
    Type.BIGINT: OpenApiTypes.INT,
    Type.NUMBER: OpenApiTypes.DOUBLE,
    Type.BOOLEAN: OpenApiTypes.BOOL,
    Type.TIME: OpenApiTypes.DATETIME,
}


class ColumnParameters(Parameters):
    columns = serializers.CharField(default="", help_text="Only these, parted by commas.")


class FilterParameters(ColumnParameters, BookParameters):
    collection = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Only this collection's books."
    )
    allow_stale = serializers.BooleanField(
        default=False, help_text="Give the rows as they are, even if they wait for a rerun."
    )


class PageParameters(ColumnParameters):
    limit = serializers.IntegerField(
        default=100, min_value=1, max_value=MAX_PAGE, help_text="Rows on a page."
    )
    cursor = serializers.CharField(required=False, help_text="Comes with the link in `next`.")


class BooksPageParameters(PageParameters, FilterParameters):
    """For a table whose rows belong to books."""


class BundleParameters(Parameters):
    collection = serializers.CharField(max_length=NAME_LENGTH, help_text="The collection's name.")
    tables = serializers.ChoiceField(
        list(FORMATS), default=PARQUET.name, help_text="The format of the tables inside."
    )
    texts = serializers.BooleanField(
        default=False, help_text="With the books' words, if you may pass them on."
    )


def table_view(name: str) -> type[APIView]:
    table = TABLES[name]

    class TableView(APIView):
        @extend_schema(
            operation_id=f"list_{table.name}",
            summary=table.description,
            tags=["tables"],
            parameters=[_parameters(table), *_filter_parameters(table)],
            responses={200: _page_serializer(table), **ERRORS, **(STALE if table.stages else {})},
        )
        def get(self, request: Request) -> Response:
            return Response(_page(table, request))

    return TableView


class ExportView(DownloadView):
    @operation(
        "export",
        "export",
        file_responses(each.media_type for each in FORMATS.values()),
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            FilterParameters,
        ],
    )
    def get(self, request: Request, table: str, extension: str) -> StreamingHttpResponse:
        """A table as one file, from one snapshot. It takes that table's filters too."""
        if table not in TABLES or extension not in FORMATS:
            raise NotFound(f"Choose one of {', '.join(TABLES)}, as {' or '.join(FORMATS)}.")
        selection, given = _selection(TABLES[table], request, FilterParameters)
        name = "-".join([*(given[part] for part in ("book", "collection") if part in given), table])
        chosen = FORMATS[extension]
        return download(_blocks(selection, chosen), f"{name}.{extension}", chosen.content_type)


class BundleView(DownloadView):
    @operation(
        "export", "bundle", file_responses(["application/zip"]), parameters=[BundleParameters]
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """A collection as one zip file to cite: its tables, and a manifest with checksums."""
        given = BundleParameters.of(request)
        collection = find_collection(given["collection"])
        require_fresh(scope_of(collection))
        blocks = bundle(collection, FORMATS[given["tables"]], texts=given["texts"])
        return download(blocks, f"{collection.name}.zip", "application/zip")


class IndexView(APIView):
    @operation(
        "index", "index", {200: {"type": "object", "additionalProperties": {"type": "string"}}}
    )
    def get(self, request: Request) -> Response:
        """The address of each route."""
        names = [*TABLES, "study_kinds", "edits", "search", "sql", "queries", "schema", "docs"]
        return Response({name: reverse(f"api-{name}", request=request) for name in names})


class UnknownView(APIView):
    schema = None

    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotFound(f"There is no such route; {reverse('api-index')} lists them.")


def _parameters(table: Table) -> type[PageParameters]:
    return BooksPageParameters if table.book_column else PageParameters


def _page(table: Table, request: Request) -> dict[str, Any]:
    selection, given = _selection(table, request, _parameters(table))
    after = _key_in(table, given["cursor"]) if "cursor" in given else []
    rows, key = selection.page(given["limit"], after)
    following = None
    if key:
        following = replace_query_param(
            request.build_absolute_uri(), "cursor", _cursor_at(table, key)
        )
    return {"next": following, "results": rows}


def _filter_parameters(table: Table) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, _PARAMETER_TYPES[one.type], description=one.description)
        for name, one in filters_of(table).items()
        if name != "book"
    ]


def _page_serializer(table: Table) -> serializers.Serializer:
    name = table.name.title().replace("_", "")
    fields = {
        # Not required, because `columns` may leave any of them out.
        column.name: _FIELDS[column.type](
            help_text=column.description, allow_null=column.nullable, required=False
        )
        for column in table.exported
    }
    return inline_serializer(
        f"{name}Page",
        {
            "next": serializers.URLField(allow_null=True, help_text="Null on the last page."),
            "results": inline_serializer(f"{name}Row", fields, many=True),
        },
    )


def _selection(
    table: Table, request: Request, kind: type[ColumnParameters]
) -> tuple[Selection, dict[str, Any]]:
    """The rows that a request asks for, and its parameters other than the columns' filters."""
    filters = [name for name in filters_of(table) if name != "book"]
    given = kind.of(request, filters)
    selection = select(
        table,
        book=given.get("book"),
        collection=given.get("collection"),
        where={
            name: request.query_params[name] for name in filters if name in request.query_params
        },
        columns=given["columns"],
    )
    if not given.get("allow_stale"):
        require_fresh(selection.scope)
    return selection, given


def _cursor_at(table: Table, key: list[Any]) -> str:
    return _signer(table).sign_object(key)


def _key_in(table: Table, cursor: str) -> list[Any]:
    try:
        return _signer(table).unsign_object(cursor)
    except signing.BadSignature:
        raise UserError("That cursor is not one of this table's; start again without it.") from None


def _signer(table: Table) -> signing.Signer:
    """Signed, so that whatever comes back is a key of the right length and types."""
    return signing.Signer(salt=f"narrdb cursor {table.name} {table.key}")


def _blocks(selection: Selection, chosen: Format) -> Iterator[bytes]:
    with closing(selection.stream()) as rows:
        yield from chosen.as_file(selection.types, rows)
