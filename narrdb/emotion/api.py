"""Add and remove lexicons."""

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.readers.document import one_line
from annotations.actions.lexicons import remove_lexicon
from annotations.admin.base import signed_in
from annotations.labelling.api_forms import Text
from annotations.permissions import require
from narrdb.emotion.forms import LexiconForm
from narrdb.tables.api import table_view
from narrdb.web.api import WRITE_ERRORS, InLanguage, operation, validated


class LexiconUpload(serializers.Serializer):
    file = serializers.FileField(help_text="NRC-VAD or its zip file, or any words with scores.")
    name = Text()
    language = Text(required=False)
    low = serializers.FloatField(required=False, help_text="Of its scale.")
    high = serializers.FloatField(required=False)


class LexiconSerializer(serializers.Serializer):
    name = serializers.CharField()
    language = serializers.CharField()
    dimensions = serializers.ListField(child=serializers.CharField())
    entries = serializers.IntegerField(source="size")
    scale = serializers.ListField(child=serializers.FloatField())


class LexiconsView(table_view("lexicons")):  # type: ignore[misc]
    parser_classes = (MultiPartParser,)

    @operation(
        "emotion", "add_lexicon", {201: LexiconSerializer, **WRITE_ERRORS}, request=LexiconUpload
    )
    def post(self, request: Request) -> Response:
        """As a curator, add a lexicon, and queue every book for it."""
        require(user := signed_in(request), "curate")
        given = dict(validated(LexiconUpload(data=request.data), "A lexicon"))
        file = given.pop("file")
        return Response(LexiconSerializer(LexiconForm.of(given).add(file, user)).data, 201)


class LexiconView(APIView):
    @operation("emotion", "remove_lexicon", {204: None, **WRITE_ERRORS}, parameters=[InLanguage])
    def delete(self, request: Request, name: str) -> Response:
        """As a curator, remove a lexicon that was added."""
        remove_lexicon(one_line(name), **InLanguage.of(request), user=signed_in(request))
        return Response(status=204)
