"""The admin's list of sections, whose form adds labels on sections and works."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from annotations.admin.base import BOOK_FILTER, LabellingAdmin, LargeListAdmin, signed_in
from annotations.in_force.sections import work_started_by
from annotations.kinds.section import join_section, rename_section, start_section
from annotations.kinds.work import join_work, start_work
from annotations.models import Section


def _line(help_text: str, *, required: bool = False) -> forms.CharField:
    return forms.CharField(
        required=required, help_text=help_text, widget=UnfoldAdminTextInputWidget
    )


class SectionForm(forms.ModelForm):
    title = _line("", required=True)
    starts_work = _line("The title of a story that starts here. Empty if none does.")
    join_to_the_one_before = forms.BooleanField(required=False, widget=UnfoldBooleanWidget)
    divide_at = forms.IntegerField(
        required=False,
        help_text="The offset at which a new section starts.",
        widget=UnfoldAdminIntegerFieldWidget,
    )
    new_title = _line("That section's.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["starts_work"] = work_started_by(self.instance)


@admin.register(Section)
class SectionAdmin(LabellingAdmin, LargeListAdmin):
    form = SectionForm
    confirms = False
    list_display = ("title", "work", "book", "start_char")
    list_filter = (BOOK_FILTER,)
    when_empty = "A book's chapters, scenes and stories are listed here."
    search_fields = ("title__unaccent", "work__unaccent")
    search_help_text = "Title of the section or of its work"
    readonly_fields = ("book", "work", "start_char", "end_char")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Section]:
        return super().get_queryset(request).select_related("book")

    def get_fields(self, request: HttpRequest, obj: Section | None = None) -> tuple[str, ...]:
        editable = self.form.declared_fields if self.has_change_permission(request) else ["title"]
        return (*self.readonly_fields, *editable)

    def save_model(
        self, request: HttpRequest, obj: Section, form: SectionForm, change: bool
    ) -> None:
        book, start, given, user = obj.book, obj.start_char, form.cleaned_data, signed_in(request)
        if "title" in form.changed_data:
            rename_section(book, start, given["title"], user=user)
        if "starts_work" in form.changed_data and given["starts_work"]:
            start_work(book, start, given["starts_work"], user=user)
        elif "starts_work" in form.changed_data:
            join_work(book, start, user=user)
        if given["divide_at"] is not None:
            start_section(book, given["divide_at"], given["new_title"], user=user)
        if given["join_to_the_one_before"]:
            join_section(book, start, user=user)
