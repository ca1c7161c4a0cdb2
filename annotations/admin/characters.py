"""Characters, and the form that labels their gender."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from annotations.actions.cast import label_gender
from annotations.admin.access import LabellingAdmin, signed_in
from annotations.admin.large_lists import BOOK_FILTER, LargeListAdmin
from annotations.labelling.blind import with_blind_genders
from annotations.labelling.names import search_books
from annotations.models import Character
from annotations.spelling import alphabetical


@admin.register(Character)
class CharacterAdmin(LabellingAdmin, LargeListAdmin):
    list_display = ("name", "book", "rank", "gender", "gender_source", "also_called")
    list_filter = (BOOK_FILTER, "rank", "gender", "gender_source", "gender_disputed")
    when_empty = "They appear here once a book is analysed."
    search_fields = ("name__unaccent", "aliases")
    search_help_text = "Name or alias"
    ordering = ("book_id", alphabetical("name"))
    fields = ("name", "book", "also_called", "gender", "gender_source", "model_gender")
    readonly_fields = ("name", "book", "also_called", "gender_source", "model_gender")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Character]:
        return super().get_queryset(request).select_related("book")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Character], search_term: str
    ) -> tuple[QuerySet[Character], bool]:
        if not search_term.strip():
            return queryset, False
        found = search_books(search_term, queryset)
        return queryset.filter(pk__in=[one.pk for one in found]), False

    def get_form(
        self, request: HttpRequest, obj: Character | None = None, *args: Any, **kwargs: Any
    ) -> type[forms.ModelForm]:
        advice = "How the text refers to them. Saving it unchanged confirms it."
        if obj and (blind := with_blind_genders(obj.book, [obj], signed_in(request))[0][1]):
            advice = f"Your blind label: {blind}. {advice}"
            # Only to fill the form in: this admin never saves the row.
            obj.gender = blind
        return super().get_form(request, obj, *args, **kwargs, help_texts={"gender": advice})

    @admin.display(description="Aliases")
    def also_called(self, character: Character) -> str:
        return ", ".join(character.aliases)

    def save_model(
        self, request: HttpRequest, obj: Character, form: forms.ModelForm, change: bool
    ) -> None:
        label_gender(obj, form.cleaned_data["gender"], user=signed_in(request))
