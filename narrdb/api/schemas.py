"""The shapes of the responses, for the OpenAPI schema."""

from collections.abc import Callable

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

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


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="What was wrong.")


class PassageSerializer(serializers.Serializer):
    book = serializers.CharField(help_text="The book's slug.")
    title = serializers.CharField(help_text="The book's title.")
    position = serializers.IntegerField(help_text="The chunk's place in the book, from 0.")
    start_char = serializers.IntegerField()
    end_char = serializers.IntegerField()
    text = serializers.CharField()
    score = serializers.FloatField(help_text="Cosine of the passage with the query.")


class PassagesSerializer(serializers.Serializer):
    results = PassageSerializer(many=True)


ERRORS = {400: ErrorSerializer, 401: ErrorSerializer}
WRITE_ERRORS = {**ERRORS, 403: ErrorSerializer}


def page_of(table: Table) -> serializers.Serializer:
    name = table.name.title().replace("_", "")
    fields = {
        column.name: _FIELDS[column.type](help_text=column.description, allow_null=column.nullable)
        for column in table.columns
    }
    return inline_serializer(
        f"{name}Page",
        {
            "next": serializers.URLField(allow_null=True, help_text="Null on the last page."),
            "results": inline_serializer(f"{name}Row", fields, many=True),
        },
    )
