"""Search by meaning, by words, by both, or by likeness to a passage."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from narrdb.search.forms import SearchQuestion, answer
from narrdb.web.api import ERRORS, Parameters, PassagesSerializer


class SearchParameters(Parameters, SearchQuestion):
    pass


class SearchView(APIView):
    @extend_schema(
        operation_id="search",
        summary="The passages that best match a text or a passage, ranked in each language.",
        tags=["search"],
        parameters=[SearchParameters],
        responses={200: PassagesSerializer, **ERRORS},
    )
    def get(self, request: Request) -> Response:
        return Response(PassagesSerializer({"results": answer(SearchParameters.of(request))}).data)
