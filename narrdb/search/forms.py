"""One form for a search, which the page, the API and the command all fill in."""

import re
from dataclasses import fields
from typing import Any

from rest_framework import serializers

from analysis.errors import UserError
from analysis.languages import LANGUAGES
from annotations.lookups import find_book
from annotations.models import Book, Gender
from annotations.models.fields import NAME_LENGTH
from narrdb.pipeline.models import MAX_QUERY_LENGTH
from narrdb.search.filters import UNITS, Filters
from narrdb.search.full_text import MEANING, MODES
from narrdb.search.passages import more_like, passage_at, search
from narrdb.search.rankings import MAX_RESULTS, Passage

_PLACE = re.compile(r"([-\w]+):([0-9]{1,9})")


def _name(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=NAME_LENGTH, help_text=help_text)


def _year(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, min_value=-9999, max_value=9999, help_text=help_text
    )


def _position(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, min_value=0, max_value=1, help_text=help_text)


class SearchQuestion(serializers.Serializer):
    q = serializers.CharField(
        required=False, max_length=MAX_QUERY_LENGTH, help_text="What to look for."
    )
    like = _name("Instead of a text, a passage to find more like, as SLUG:OFFSET.")
    mode = serializers.ChoiceField(MODES, default=MEANING, help_text="By meaning, words or both.")
    limit = serializers.IntegerField(
        default=10, min_value=1, max_value=MAX_RESULTS, help_text="How many passages in all."
    )
    book = _name("Only the book with this slug.")
    language = serializers.ChoiceField(
        LANGUAGES, required=False, help_text="Only books in this language. Each is ranked apart."
    )
    collection = _name("Only this collection's books.")
    author = _name("Only authors with this in their name.")
    author_gender = serializers.ChoiceField(
        Gender.values, required=False, help_text="Of the author."
    )
    year_from = _year("Only books first published in or after this year.")
    year_to = _year("Only those in or before this year.")
    position_from = _position("Only from this far into the story, between 0 and 1.")
    position_to = _position("Only up to this far.")
    speaker = _name("Only what a character of this name or alias says.")
    speaker_gender = serializers.ChoiceField(
        Gender.values, required=False, help_text="Of the speaker."
    )
    unit = serializers.ChoiceField(
        UNITS,
        required=False,
        help_text="Chunks, or turns of speech, as a speaker's filter implies.",
    )


def answer(question: dict[str, Any]) -> list[Passage]:
    """Run the search that the checked values of a `SearchQuestion` ask for."""
    filters = filters_of(question)
    if ("q" in question) == ("like" in question):
        raise UserError("Give either a text to search for (q) or a passage to be like (like).")
    if "q" in question:
        return search(
            question["q"], limit=question["limit"], mode=question["mode"], filters=filters
        )
    return more_like(*_place(question["like"]), limit=question["limit"], filters=filters)


def source(question: dict[str, Any]) -> Passage:
    """Return the passage that the question names in `like`."""
    return passage_at(*_place(question["like"]), filters_of(question))


def filters_of(question: dict[str, Any]) -> Filters:
    """Return the filters among the question's values."""
    names = (field.name for field in fields(Filters))
    return Filters(**{name: question[name] for name in names if name in question})


def _place(like: str) -> tuple[Book, int]:
    if not (place := _PLACE.fullmatch(like)):
        raise UserError("Give the passage as a book's slug and an offset, such as emma:5120.")
    return find_book(place[1]), int(place[2])


def checked(given: Any) -> dict[str, Any]:
    """Return the checked values of a `SearchQuestion`, or raise `UserError`."""
    question = SearchQuestion(
        data={name: value for name, value in given.items() if value not in (None, "")}
    )
    if not question.is_valid():
        name, (reason, *_) = next(iter(question.errors.items()))
        raise UserError(f"{name.replace('_', ' ').capitalize()}: {reason}")
    return dict(question.validated_data)
