"""Define and remove categories of segments."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.actions.categories import LONGEST_EXAMPLE, define_category, remove_category
from annotations.admin.base import signed_in
from annotations.labelling.api_forms import Text
from narrdb.tables.api import table_view
from narrdb.tables.registry import TABLES
from narrdb.web.api import WRITE_ERRORS, InLanguage, validated

_TAGS = ["emotion"]


class CategorySerializer(serializers.Serializer):
    name = Text()
    language = Text(required=False, help_text="Of the examples, and of the books.")
    examples = serializers.ListField(child=Text(max_length=LONGEST_EXAMPLE))


class CategoriesView(table_view(TABLES["categories"])):  # type: ignore[misc]
    @extend_schema(
        operation_id="define_category",
        summary="As a curator, define a category of segments by example sentences.",
        tags=_TAGS,
        request=CategorySerializer,
        responses={201: CategorySerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        given = validated(CategorySerializer(data=request.data), "A category")
        category = define_category(**given, user=signed_in(request))
        return Response(CategorySerializer(category).data, 201)


class CategoryView(APIView):
    @extend_schema(
        operation_id="remove_category",
        summary="As a curator, remove a category that was defined. Its labels stay.",
        tags=_TAGS,
        parameters=[InLanguage],
        responses={204: None, **WRITE_ERRORS},
    )
    def delete(self, request: Request, name: str) -> Response:
        remove_category(name, **InLanguage.of(request), user=signed_in(request))
        return Response(status=204)
