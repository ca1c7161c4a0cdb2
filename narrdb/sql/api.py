"""The API's routes that run SQL, download its result, and list, save and delete queries."""

import json
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.actions.queries import delete_query
from annotations.admin.base import signed_in
from annotations.labelling.api_forms import Text
from annotations.models import SavedQuery
from annotations.models.web import LONGEST_DESCRIPTION, LONGEST_SQL
from narrdb.pipeline.freshness import require_fresh
from narrdb.sql.execution import QueryResult, run
from narrdb.sql.saved import EXAMPLES, asked, find_query, save
from narrdb.sql.statements import RESERVED, Values, parse
from narrdb.tables.formats import FORMATS
from narrdb.web.api import (
    CHANGE_ERRORS,
    ERRORS,
    STALE,
    WRITE_ERRORS,
    DownloadView,
    ErrorSerializer,
    Parameters,
    download,
    operation,
    validated,
)

CUT_HEADER = "Narrdb-Cut"
_IN_ADDRESS = [
    OpenApiParameter("sql", description="The query. Give each `:name` as a further `name=value`."),
    OpenApiParameter("saved", description="Instead, the slug of a saved query or an example."),
]
_EXTENSION = OpenApiParameter("extension", location="path", enum=list(FORMATS))
_FILES = {
    **{(200, each.media_type): OpenApiTypes.BINARY for each in FORMATS.values()},
    **{(status, "application/json"): ErrorSerializer for status in (*WRITE_ERRORS, *STALE, 404)},
}


@extend_schema_field({"type": "object", "additionalProperties": {}})
class ValuesField(serializers.Field):
    """PostgreSQL reads each value from text, as the type that its place calls for."""

    def to_internal_value(self, data: Any) -> dict[str, str | None]:
        if not isinstance(data, dict) or any(isinstance(one, list | dict) for one in data.values()):
            raise serializers.ValidationError("Give an object of strings, numbers or booleans.")
        return {
            name: value if isinstance(value, str | None) else json.dumps(value)
            for name, value in data.items()
        }


class Query(serializers.Serializer):
    sql = Text(required=False, max_length=LONGEST_SQL, trim_whitespace=False)
    saved = Text(required=False, help_text="Instead, the slug of a saved query or an example.")
    parameters = ValuesField(default=dict, help_text="The value of each `:name`.")


class FileOptions(serializers.Serializer):
    allow_cut = serializers.BooleanField(
        default=False, help_text="Send the first rows of a result that is over a limit."
    )
    allow_stale = serializers.BooleanField(
        default=False, help_text="Read the tables as they are, even if they wait for a rerun."
    )


class ResultSerializer(serializers.Serializer):
    columns = serializers.ListField(child=serializers.CharField())
    results = serializers.ListField(child=serializers.DictField())
    truncated = serializers.BooleanField(help_text="Whether the query has more rows than these.")
    cut = serializers.CharField(allow_null=True, help_text="If so, at which limit.")
    warning = serializers.CharField(
        required=False, help_text="If it may mix two encoders, or reads stale rows."
    )


class SqlView(APIView):
    @operation("sql", "sql", {200: ResultSerializer, **ERRORS}, parameters=_IN_ADDRESS)
    def get(self, request: Request) -> Response:
        """Run one read-only query on the tables."""
        return _as_json(run(*_from_address(request)))

    @operation("sql", "post_sql", {200: ResultSerializer, **WRITE_ERRORS}, request=Query)
    def post(self, request: Request) -> Response:
        """The same, with the query in the body."""
        return _as_json(run(*_from_body(request)))


class SqlFileView(DownloadView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if kwargs["extension"] not in FORMATS:
            raise NotFound(f"Choose one of {', '.join(FORMATS)}.")

    @operation("sql", "download_sql", _FILES, parameters=[_EXTENSION, *_IN_ADDRESS, FileOptions])
    def get(self, request: Request, extension: str) -> StreamingHttpResponse:
        """A query's whole result as a file."""
        return _as_file(request, *_from_address(request), extension)

    @operation(
        "sql", "post_download_sql", _FILES, parameters=[_EXTENSION, FileOptions], request=Query
    )
    def post(self, request: Request, extension: str) -> StreamingHttpResponse:
        """The same, with the query in the body."""
        return _as_file(request, *_from_body(request), extension)


class NewQuery(serializers.Serializer):
    title = Text()
    description = Text(default="", allow_blank=True, max_length=LONGEST_DESCRIPTION)
    sql = Text(max_length=LONGEST_SQL)
    parameters = ValuesField(default=dict, help_text="Used unless others are given.")


class SavedQuerySerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    sql = serializers.CharField()
    parameters = serializers.DictField()
    user = serializers.CharField(source="user.username", allow_null=True)
    created = serializers.DateTimeField(allow_null=True, help_text="Null for an example.")


class SavedQueriesSerializer(serializers.Serializer):
    results = SavedQuerySerializer(many=True)


class QueriesView(APIView):
    @operation("sql", "list_queries", {200: SavedQueriesSerializer, **ERRORS})
    def get(self, request: Request) -> Response:
        """Everybody's saved queries, then the examples."""
        Parameters.of(request)
        queries = [*SavedQuery.objects.select_related("user"), *EXAMPLES.values()]
        return Response(SavedQueriesSerializer({"results": queries}).data)

    @operation("sql", "save_query", {201: SavedQuerySerializer, **WRITE_ERRORS}, request=NewQuery)
    def post(self, request: Request) -> Response:
        """Save a query, for everybody to see. Safe to repeat."""
        given = validated(NewQuery(data=request.data), "A saved query")
        values = given.pop("parameters")
        query = save(**given, values=values, user=signed_in(request))
        return Response(SavedQuerySerializer(query).data, 201)


class QueryView(APIView):
    @operation("sql", "get_query", {200: SavedQuerySerializer, **ERRORS, 404: ErrorSerializer})
    def get(self, request: Request, slug: str) -> Response:
        """A saved query or an example."""
        return Response(SavedQuerySerializer(_found(slug)).data)

    @operation("sql", "delete_query", {204: None, **CHANGE_ERRORS})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a saved query: your own, or as a curator anybody's."""
        delete_query(_found(slug), user=signed_in(request))
        return Response(status=204)


def _from_address(request: Request) -> tuple[str, Values]:
    given = request.query_params
    for name, repeated in given.lists():
        if len(repeated) > 1:
            raise UserError(f"Give the parameter {name!r} only once.")
    values = {name: value for name, (value,) in given.lists() if name not in RESERVED}
    return asked(given.get("sql"), given.get("saved"), values)


def _from_body(request: Request) -> tuple[str, Values]:
    given = validated(Query(data=request.data), "A query")
    return asked(given.get("sql"), given.get("saved"), given["parameters"])


def _as_json(result: QueryResult) -> Response:
    body = {"columns": list(result.types), "truncated": bool(result.cut), "cut": result.cut}
    if result.warning:
        body["warning"] = result.warning
    return Response(body | {"results": list(result.rows())}, headers=_warning(result))


def _as_file(request: Request, text: str, values: Values, extension: str) -> StreamingHttpResponse:
    given = {name: request.query_params.get(name, False) for name in ("allow_cut", "allow_stale")}
    options = validated(FileOptions(data=given), "A download")
    if not options["allow_stale"]:
        require_fresh(parse(text).scope)
    result = run(text, values)
    # pandas and R show neither headers nor a file's name, so they would take a part for the whole.
    if not options["allow_cut"] and result.cut:
        raise UserError(f"{result.cut} Narrow the query, or add allow_cut=true to the address.")
    chosen = FORMATS[extension]
    name = f"query-cut-at-{len(result.records)}-rows" if result.cut else "query"
    blocks = chosen.as_file(result.types, result.rows())
    return download(blocks, f"{name}.{extension}", chosen.content_type, _warning(result))


def _warning(result: QueryResult) -> dict[str, str]:
    return {CUT_HEADER: result.cut} if result.cut else {}


def _found(slug: str) -> SavedQuery:
    try:
        return find_query(slug)
    except UserError as error:
        raise NotFound(str(error)) from None
