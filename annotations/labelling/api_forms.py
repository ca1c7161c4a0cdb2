from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotations.models.fields import NAME_LENGTH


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
