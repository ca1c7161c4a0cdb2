"""Each stage of each book's analysis."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.text import Truncator

from annotations.admin.base import BOOK_FILTER, LargeListAdmin, ReadOnlyAdmin, moment
from annotations.models import StageRun

_LISTED = 80  # characters of an error that fit one row of the list


def origins(run: StageRun) -> list[tuple[str, str]]:
    """Where a result came from, as names and values that a person can read."""
    return [*_flattened(run.inputs), *_flattened(run.provenance)]


def _flattened(facts: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in facts.items():
        name = prefix + key.replace("_", " ")
        if isinstance(value, dict):
            yield from _flattened(value, f"{name} › ")
        elif isinstance(value, list):
            yield name, ", ".join(map(str, value))
        else:
            yield name, "none" if value is None else str(value)


class StageFilter(admin.SimpleListFilter):
    """Every book has the same stages, so they need not be gathered from all."""

    title = parameter_name = "stage"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        runs = StageRun.objects.filter(book=StageRun.objects.order_by("-pk").values("book")[:1])
        return [(stage, stage.capitalize()) for stage in runs.values_list("stage", flat=True)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[StageRun]) -> QuerySet[StageRun]:
        return queryset.filter(stage=self.value()) if self.value() else queryset


@admin.register(StageRun)
class StageRunAdmin(ReadOnlyAdmin, LargeListAdmin):
    list_display = ("stage", "book", "status", "took", "when", "problem")
    when = moment("finished")
    list_filter = (BOOK_FILTER, "status", StageFilter)
    list_select_related = ("book",)
    when_empty = "Each step of a book's analysis appears here once the book is added."
    search_fields = ("book__title__unaccent", "error")
    search_help_text = "Title or error"
    fields = ("book", "stage", "status", "took", "when", "attempts", "error", "came_from")

    @admin.display(description="Took", ordering="seconds")
    def took(self, run: StageRun) -> str | None:
        return None if run.seconds is None else f"{run.seconds:.2f} s"

    @admin.display(description="Error")
    def problem(self, run: StageRun) -> str:
        return Truncator(run.error).chars(_LISTED)

    @admin.display(description="Provenance")
    def came_from(self, run: StageRun) -> str:
        return render_to_string("parts/origins.html", {"origins": origins(run)})
