"""Collections, by hand or by a filter."""

from dataclasses import fields, replace
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
)

from analysis.errors import UserError
from annotations.actions.metadata import check_name, set_filter
from annotations.admin.base import CorpusAdmin, signed_in
from annotations.admin.forms import LinesField, PairsField
from annotations.metadata.collections import PRESETS, Criteria
from annotations.models import Book, Collection, Gender
from annotations.spelling import alphabetical

_MOST_IN_THE_FORM = 200  # books, each of which is a chip to scroll past
_FILTER = (
    "preset",
    ("form", "language"),
    "gender",
    ("year_from", "year_to"),
    ("born_from", "born_to"),
    ("authors", "genres"),
    ("subjects", "columns"),
)


def _year(label: str) -> forms.Field:
    return forms.IntegerField(label=label, required=False, widget=UnfoldAdminIntegerFieldWidget)


def _one_of(choices: list[Any], nothing: str = "Any", **options: Any) -> forms.Field:
    return forms.ChoiceField(
        choices=[("", nothing), *choices], required=False, widget=UnfoldAdminSelectWidget, **options
    )


class CollectionForm(forms.ModelForm):
    preset = _one_of(
        [(name, name.capitalize()) for name in PRESETS],
        "None",
        help_text="Fills in whatever you leave empty.",
    )
    authors = LinesField(help_text="One to a line. A surname is enough.")
    year_from, year_to = _year("Published from"), _year("Published until")
    born_from, born_to = _year("Author born from"), _year("Author born until")
    genres = LinesField(help_text="One to a line.")
    subjects = LinesField(help_text="One to a line, sought in the subjects and bookshelves.")
    form = _one_of(Book.Form.choices)
    language = forms.CharField(required=False, widget=UnfoldAdminTextInputWidget)
    gender = _one_of(Gender.choices, label="Author's gender")
    columns = PairsField(label="Further columns", help_text="One to a line, as decade = 1860s.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, **self.instance.criteria}

    def clean_name(self) -> str:
        try:
            return check_name(self.cleaned_data["name"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any] | None:
        try:
            is_filtered = not self.errors and self.criteria().stored()
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        if is_filtered and self.cleaned_data.get("books"):
            raise forms.ValidationError("Choose books by hand or give a filter, not both.")
        return super().clean()

    def criteria(self) -> Criteria:
        typed = Criteria(**{each.name: self.cleaned_data[each.name] for each in fields(Criteria)})
        return replace(PRESETS.get(self.cleaned_data["preset"], Criteria()), **typed.stored())


@admin.register(Collection)
class CollectionAdmin(CorpusAdmin):
    form = CollectionForm
    list_display = ("name", "chosen_by", "contents")
    when_empty = "A collection is a group of books to search, export or study together."
    search_fields = ("name",)
    autocomplete_fields = ("books",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        return (
            super()
            .get_queryset(request)
            .annotate(size=Count("books"))
            .order_by(alphabetical("name"))
        )

    def get_fieldsets(self, request: HttpRequest, obj: Collection | None = None) -> list[Any]:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ("name", "chosen_by", "contents")})]
        is_large = obj is not None and not obj.criteria and obj.books.count() > _MOST_IN_THE_FORM
        books = "contents" if obj and (obj.criteria or is_large) else "books"
        advice = "Add or remove its books with the command narrdb collection."
        about = (
            "A book must meet every part that you fill in. The collection keeps up with changes."
        )
        return [
            (None, {"fields": ("name", books), "description": advice if is_large else ""}),
            ("Filter", {"fields": _FILTER, "description": about}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("chosen_by", "contents")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """Django's own would list a line for each book, as if the books went too."""
        return [f"{collection} (its books stay)" for collection in objs], {}, set(), []

    def save_related(
        self, request: HttpRequest, form: CollectionForm, formsets: Any, change: bool
    ) -> None:
        super().save_related(request, form, formsets, change)
        set_filter(form.instance.name, form.criteria(), user=signed_in(request))

    @admin.display(description="Chosen by")
    def chosen_by(self, collection: Collection) -> str:
        return str(Criteria(**collection.criteria)) or "hand"

    @admin.display(description="Books", ordering="size")
    def contents(self, collection: Any) -> str:
        return format_html(
            '<a class="link" href="{}?collections__id__exact={}">{}</a>',
            reverse("admin:annotations_book_changelist"),
            collection.pk,
            collection.size,
        )
