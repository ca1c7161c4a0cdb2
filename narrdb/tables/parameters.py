"""The query parameters that the routes take."""

from collections.abc import Collection
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from analysis.errors import UserError
from analysis.languages import LANGUAGES
from annotations.models.fields import NAME_LENGTH
from narrdb.pipeline.freshness import require_fresh
from narrdb.tables.filters import filters_of
from narrdb.tables.rows import Selection, select
from narrdb.tables.table import Table

# A thousand chunks with their vectors are 5 MB of JSON; more than that is a job for an export.
MAX_PAGE = 1000


class Parameters(serializers.Serializer):
    @classmethod
    def of(cls, request: Request, filters: Collection[str] = ()) -> dict[str, Any]:
        """The checked values. A filter that was ignored would pass off all rows as a match."""
        parameters = cls(data=request.query_params)
        for name, values in request.query_params.lists():
            if name not in {*parameters.fields, *filters, "format"}:
                plain = (one for one in filters if "__" not in one)
                known = ", ".join(dict.fromkeys([*parameters.fields, *plain])) or "none"
                raise UserError(f"There is no parameter {name!r} here; choose from {known}.")
            if len(values) > 1:
                raise UserError(f"Give the parameter {name} only once.")
            # The serializer would take an empty value for none, and so for every book.
            if name in ("book", "collection") and not values[0].strip():
                raise UserError(f"Give the parameter {name} a value, or leave it out.")
        parameters.is_valid(raise_exception=True)
        return dict(parameters.validated_data)


class InLanguage(Parameters):
    language = serializers.ChoiceField(
        LANGUAGES, required=False, help_text="Which one, where several languages have the name."
    )


class BookParameters(Parameters):
    book = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Only the book with this slug."
    )


class ColumnParameters(Parameters):
    columns = serializers.CharField(default="", help_text="Only these, parted by commas.")


class FilterParameters(ColumnParameters, BookParameters):
    collection = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Only this collection's books."
    )
    allow_stale = serializers.BooleanField(
        default=False, help_text="Give the rows as they are, even if they wait for a rerun."
    )


class PageParameters(ColumnParameters):
    limit = serializers.IntegerField(
        default=100, min_value=1, max_value=MAX_PAGE, help_text="Rows on a page."
    )
    cursor = serializers.CharField(required=False, help_text="Comes with the link in `next`.")


class BooksPageParameters(PageParameters, FilterParameters):
    """For a table whose rows belong to books."""


class EditParameters(BookParameters):
    user = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Only this user's edits."
    )
    limit = serializers.IntegerField(
        default=100, min_value=1, max_value=MAX_PAGE, help_text="Edits on a page."
    )
    before = serializers.IntegerField(
        required=False, min_value=1, help_text="Only edits with a lower id, as in `next`."
    )


def selected(
    table: Table, request: Request, kind: type[ColumnParameters]
) -> tuple[Selection, dict[str, Any]]:
    """The rows that a request asks for, and its parameters other than the columns' filters."""
    filters = [name for name in filters_of(table) if name != "book"]
    given = kind.of(request, filters)
    selection = select(
        table,
        book=given.get("book"),
        collection=given.get("collection"),
        where={
            name: request.query_params[name] for name in filters if name in request.query_params
        },
        columns=given["columns"],
    )
    if not given.get("allow_stale"):
        require_fresh(selection.scope)
    return selection, given
