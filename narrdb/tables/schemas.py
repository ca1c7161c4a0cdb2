"""The shapes of the responses, for the OpenAPI schema."""

from collections.abc import Callable

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers

from narrdb.tables.filters import filters_of
from narrdb.tables.table import Table, Type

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
_PARAMETERS = {
    Type.TEXT: OpenApiTypes.STR,
    Type.INTEGER: OpenApiTypes.INT,
    Type.BIGINT: OpenApiTypes.INT,
    Type.NUMBER: OpenApiTypes.DOUBLE,
    Type.BOOLEAN: OpenApiTypes.BOOL,
    Type.TIME: OpenApiTypes.DATETIME,
}


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="What was wrong.")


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


ERRORS = {400: ErrorSerializer, 401: ErrorSerializer, 429: ErrorSerializer}
FINDING_ERRORS = {**ERRORS, 404: ErrorSerializer}
STALE = {409: ErrorSerializer}
WRITE_ERRORS = {**ERRORS, 403: ErrorSerializer}


def filter_parameters(table: Table) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, _PARAMETERS[one.type], description=one.description)
        for name, one in filters_of(table).items()
        if name != "book"
    ]


def page_of(table: Table) -> serializers.Serializer:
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
