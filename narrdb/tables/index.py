"""The API's front door, and its answer to an address that it does not have."""

from typing import Any, NoReturn

from django.http import HttpRequest
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.views import APIView

from narrdb.tables.catalogue import TABLES


class IndexView(APIView):
    @extend_schema(
        operation_id="index",
        summary="The address of each route.",
        tags=["index"],
        responses={200: {"type": "object", "additionalProperties": {"type": "string"}}},
    )
    def get(self, request: Request) -> Response:
        names = [*TABLES, "study_kinds", "edits", "search", "sql", "queries", "schema", "docs"]
        return Response({name: reverse(f"api-{name}", request=request) for name in names})


class UnknownView(APIView):
    schema = None

    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotFound(f"There is no such route; {reverse('api-index')} lists them.")
