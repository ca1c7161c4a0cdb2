"""Add and remove lexicons."""

from drf_spectacular.utils import extend_schema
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
from narrdb.tables.registry import TABLES
from narrdb.web.api import WRITE_ERRORS, InLanguage, validated

_TAGS = ["emotion"]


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


class LexiconsView(table_view(TABLES["lexicons"])):  # type: ignore[misc]
    parser_classes = (MultiPartParser,)

    @extend_schema(
        operation_id="add_lexicon",
        summary="As a curator, add a lexicon, and queue every book for it.",
        tags=_TAGS,
        request=LexiconUpload,
        responses={201: LexiconSerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        require(user := signed_in(request), "curate")
        given = dict(validated(LexiconUpload(data=request.data), "A lexicon"))
        file = given.pop("file")
        return Response(LexiconSerializer(LexiconForm.of(given).add(file, user)).data, 201)


class LexiconView(APIView):
    @extend_schema(
        operation_id="remove_lexicon",
        summary="As a curator, remove a lexicon that was added.",
        tags=_TAGS,
        parameters=[InLanguage],
        responses={204: None, **WRITE_ERRORS},
    )
    def delete(self, request: Request, name: str) -> Response:
        remove_lexicon(one_line(name), **InLanguage.of(request), user=signed_in(request))
        return Response(status=204)
