"""Search by meaning."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.finding import find_book
from narrdb.api.parameters import SearchParameters
from narrdb.api.schemas import ERRORS, PassagesSerializer
from narrdb.search.passages import search


class SearchView(APIView):
    @extend_schema(
        operation_id="search",
        summary="The passages that are nearest in meaning to a text, best first.",
        tags=["search"],
        parameters=[SearchParameters],
        responses={200: PassagesSerializer, **ERRORS},
    )
    def get(self, request: Request) -> Response:
        given = SearchParameters.of(request)
        book = find_book(given["book"]) if "book" in given else None
        passages = search(given["q"], book=book, limit=given["limit"])
        return Response(PassagesSerializer({"results": passages}).data)
