"""The admin's list of narrations, whose form labels the narrator and the recipient."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from analysis.document.spans import Span
from annotations.admin.base import BOOK_FILTER, LabellingAdmin, LargeListAdmin, signed_in
from annotations.admin.excerpts import read_spans
from annotations.in_force.visibility import known_entities
from annotations.kinds.narrator_from import set_narrator_from
from annotations.kinds.recipient_from import set_recipient_from
from annotations.labelling.kind import quote_briefly
from annotations.models import Entity, Narration
from annotations.spelling import alphabetical

_OPENING = 200  # characters, of which some may be white space


@admin.register(Narration)
class NarrationAdmin(LabellingAdmin, LargeListAdmin):
    list_display = ("__str__", "recipient", "source", "book", "start_char", "end_char")
    list_filter = (BOOK_FILTER, "source")
    when_empty = "They appear here once a book is analysed."
    fields = ("book", "opening", "narrator", "recipient")
    readonly_fields = ("book", "opening")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Narration]:
        return super().get_queryset(request).select_related("book", "narrator", "recipient")

    def get_form(
        self, request: HttpRequest, obj: Narration | None = None, *args: Any, **kwargs: Any
    ) -> type[forms.ModelForm]:
        advice = {"narrator": "Saving the form unchanged confirms the narrator."}
        form = super().get_form(request, obj, *args, **kwargs, help_texts=advice)
        for field in form.base_fields.values() if obj else ():
            people = known_entities(cast(Narration, obj).book, signed_in(request))
            field.queryset = people.filter(type=Entity.Type.PER).order_by(alphabetical("name"))
            field.required, field.empty_label = False, "Nobody"
        return cast(type[forms.ModelForm], form)

    @admin.display(description="Begins with")
    def opening(self, narration: Narration) -> str:
        book, start = narration.book, narration.start_char
        (words,) = read_spans(book, [Span(start, start + _OPENING)])
        address = reverse("reader:read", args=[book.slug], query={"at": start})
        return format_html('<a class="link" href="{}">{}</a>', address, quote_briefly(words))

    def save_model(
        self, request: HttpRequest, obj: Narration, form: forms.ModelForm, change: bool
    ) -> None:
        user = signed_in(request)
        if form.changed_data != ["recipient"]:
            set_narrator_from(obj.book, obj.start_char, obj.narrator, user=user)
        if "recipient" in form.changed_data:
            set_recipient_from(obj.book, obj.start_char, obj.recipient, user=user)
