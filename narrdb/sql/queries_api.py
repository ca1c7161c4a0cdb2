"""List, save and delete SQL queries."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.actions.queries import delete_query
from annotations.admin.access import signed_in
from annotations.models import SavedQuery
from annotations.models.queries import LONGEST_DESCRIPTION, LONGEST_SQL
from narrdb.sql.api import ValuesField
from narrdb.sql.examples import EXAMPLES
from narrdb.sql.saved import find_query, save
from narrdb.tables.parameters import Parameters
from narrdb.tables.schemas import ERRORS, WRITE_ERRORS, ErrorSerializer
from narrdb.web.bodies import Text, validated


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
    @extend_schema(
        operation_id="list_queries",
        summary="Everybody's saved queries, then the examples.",
        tags=["sql"],
        responses={200: SavedQueriesSerializer, **ERRORS},
    )
    def get(self, request: Request) -> Response:
        Parameters.of(request)
        queries = [*SavedQuery.objects.select_related("user"), *EXAMPLES.values()]
        return Response(SavedQueriesSerializer({"results": queries}).data)

    @extend_schema(
        operation_id="save_query",
        summary="Save a query, for everybody to see. Safe to repeat.",
        tags=["sql"],
        request=NewQuery,
        responses={201: SavedQuerySerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        given = validated(NewQuery(data=request.data), "A saved query")
        values = given.pop("parameters")
        query = save(**given, values=values, user=signed_in(request))
        return Response(SavedQuerySerializer(query).data, 201)


class QueryView(APIView):
    @extend_schema(
        operation_id="get_query",
        summary="A saved query or an example.",
        tags=["sql"],
        responses={200: SavedQuerySerializer, **ERRORS, 404: ErrorSerializer},
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(SavedQuerySerializer(_found(slug)).data)

    @extend_schema(
        operation_id="delete_query",
        summary="Delete a saved query: your own, or as a curator anybody's.",
        tags=["sql"],
        responses={204: None, **WRITE_ERRORS, 404: ErrorSerializer},
    )
    def delete(self, request: Request, slug: str) -> Response:
        delete_query(_found(slug), user=signed_in(request))
        return Response(status=204)


def _found(slug: str) -> SavedQuery:
    try:
        return find_query(slug)
    except UserError as error:
        raise NotFound(str(error)) from None
