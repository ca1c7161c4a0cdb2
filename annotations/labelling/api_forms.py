"""The fields and base classes of the request bodies by which the API adds a label."""

from functools import cached_property
from typing import Any, cast

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from analysis.document.spans import Span
from annotations.in_force.visibility import known_character
from annotations.lookups import find_book
from annotations.models import Book, Entity, Label
from annotations.models.fields import NAME_LENGTH

WHO = "An id, a name, or an alias that only one character has."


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


# The docstring of each subclass describes it in the OpenAPI schema.
class NewLabel(serializers.Serializer):
    book = Text(help_text="The book's slug.")

    @classmethod
    def requested_kind(cls) -> str:
        """Return the one choice of the field `kind`, which each subclass declares."""
        (choice,) = cast(serializers.ChoiceField, cls().fields["kind"]).choices
        return str(choice)

    def record(self, **given: Any) -> Label:
        """Call the kind's action with the validated fields, and return the stored label."""
        raise NotImplementedError

    @property
    def user(self) -> User:
        return self.context["user"]

    @cached_property
    def labelled_book(self) -> Book:
        return find_book(self.validated_data["book"])

    def who(self, meant: int | str) -> Entity:
        return known_character(self.labelled_book, meant, self.user)


class OnSpan(NewLabel):
    start_char = Offset(help_text="In code points.")
    end_char = Offset(help_text="Just past the end.")

    @property
    def span(self) -> Span:
        return Span(self.validated_data["start_char"], self.validated_data["end_char"])


class OnCharacter(NewLabel):
    character = IdOrName(help_text=WHO)

    @property
    def subject(self) -> Entity:
        return self.who(self.validated_data["character"])
