"""Search by meaning, by words, by both, or by likeness to a passage."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from narrdb.search.forms import SearchQuestion, answer
from narrdb.web.api import ERRORS, Parameters, operation


class SearchParameters(Parameters, SearchQuestion):
    pass


class PassageSerializer(serializers.Serializer):
    book = serializers.CharField(help_text="The book's slug.")
    title = serializers.CharField(help_text="The book's title.")
    author = serializers.CharField(allow_blank=True)
    year = serializers.IntegerField(allow_null=True, help_text="Of first publication.")
    language = serializers.CharField(help_text="Scores compare only within one language.")
    section = serializers.CharField(allow_null=True, help_text="The chapter or scene it starts in.")
    progress = serializers.FloatField(help_text="Where it is in the story, from 0 to 1.")
    position = serializers.IntegerField(help_text="The chunk's or turn's place, from 0.")
    start_char = serializers.IntegerField()
    end_char = serializers.IntegerField()
    text = serializers.CharField()
    score = serializers.FloatField(help_text="Higher is better. By meaning, it is a cosine.")
    speaker = serializers.CharField(allow_null=True, help_text="Of a turn of speech.")


class PassagesSerializer(serializers.Serializer):
    results = PassageSerializer(many=True)


class SearchView(APIView):
    @operation(
        "search", "search", {200: PassagesSerializer, **ERRORS}, parameters=[SearchParameters]
    )
    def get(self, request: Request) -> Response:
        """The passages that best match a text or a passage, ranked in each language."""
        return Response(PassagesSerializer({"results": answer(SearchParameters.of(request))}).data)
