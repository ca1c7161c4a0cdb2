"""Read a request's body, and the fields in it, strictly."""

import json
from collections.abc import Mapping
from typing import IO, Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from analysis.errors import UserError
from annotations.models.fields import NAME_LENGTH

MAX_BODY = 16_384  # bytes: several times a label whose every name is of escaped emoji


class SmallJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        body = stream.read(MAX_BODY + 1)
        if len(body) > MAX_BODY:
            raise ParseError(f"The body may have at most {MAX_BODY} bytes.")
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body cannot be read as JSON: {error}") from None
        if not isinstance(parsed, dict):
            raise ParseError("The body must be one JSON object.")
        return parsed


def validated(serializer: serializers.Serializer, what: str) -> dict[str, Any]:
    """A misspelt field that was ignored would store something other than what was meant."""
    if unknown := sorted(serializer.initial_data.keys() - serializer.fields.keys()):
        known = ", ".join(serializer.fields)
        raise UserError(f"{what} has no field {unknown[0]!r}; it takes {known}.")
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class Text(serializers.CharField):
    """Refuses a number, which `CharField` would turn into a name."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": NAME_LENGTH, **options})

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Offset(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        # The most that PostgreSQL's integer holds.
        super().__init__(min_value=0, max_value=2**31 - 1, **options)


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class IdOrName(serializers.Field):
    def to_internal_value(self, data: Any) -> int | str:
        if isinstance(data, str):
            return Text().run_validation(data)
        if isinstance(data, int) and not isinstance(data, bool):
            return data
        raise serializers.ValidationError("Give an id as a whole number, or a name as a string.")
