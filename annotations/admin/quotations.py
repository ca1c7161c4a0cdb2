"""Quotations, each in its context."""

from functools import reduce
from operator import or_
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.postgres.search import SearchQuery
from django.db.models import Func, QuerySet, TextField, Value
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.text import Truncator

from analysis.languages import LANGUAGES, profile
from analysis.readers.document import one_line
from annotations.actions.speakers import label_speaker
from annotations.admin.access import LabellingAdmin, signed_in
from annotations.admin.excerpts import in_context, unwrapped
from annotations.admin.large_lists import BOOK_FILTER, LargeListAdmin, is_of_one_book
from annotations.admin.speakers import SpeakerForm
from annotations.models import Quotation, TurnVector
from annotations.text_search import configuration

_CONTEXT = 250  # characters either side: a few turns of an exchange
_MOST_FOUND = 1000  # turns: twenty pages and more
_LISTED = 90  # characters that fit one row of the list


@admin.register(Quotation)
class QuotationAdmin(LabellingAdmin, LargeListAdmin):
    form = SpeakerForm
    list_display = ("opening", "spoken_by", "standing", "book")
    list_filter = (BOOK_FILTER, "turn__source", "turn__disputed")
    when_empty = "They appear here once a book is analysed."
    search_fields = ("text", "turn__speaker__name__unaccent")
    search_help_text = "Words spoken; within a book, a speaker too"
    readonly_fields = ("book", "context", "spoken_by", "standing")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Quotation]:
        return super().get_queryset(request).select_related("book", "turn__speaker")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Quotation], search_term: str
    ) -> tuple[QuerySet[Quotation], bool]:
        if is_of_one_book(request) or not (words := one_line(search_term)):
            return super().get_search_results(request, queryset, search_term)
        # Across the library only the index of each turn's words is quick enough.
        query = reduce(or_, (_query(code, words) for code in LANGUAGES))
        turns = TurnVector.objects.filter(words=query).values_list("pk", flat=True)
        if len(found := list(turns[:_MOST_FOUND])) == _MOST_FOUND:
            advice = f"Only {_MOST_FOUND:,} of the turns with these words are listed"
            self.message_user(request, f"{advice}; add words, or choose a book.", messages.WARNING)
        return queryset.filter(turn__in=found), False

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = cast(type[SpeakerForm], super().get_form(request, *args, **kwargs))
        form.user = signed_in(request)
        return form

    def get_fields(self, request: HttpRequest, obj: Quotation | None = None) -> tuple[str, ...]:
        if self.has_change_permission(request, obj):
            return ("book", "context", "standing", "speaker", "new_name", "is_new")
        return self.readonly_fields

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A book's cast links to each character's quotations.
        return lookup == "turn__speaker" or super().lookup_allowed(lookup, value, request)

    @admin.display(description="Quotation", ordering="start_char")
    def opening(self, quotation: Quotation) -> str:
        return Truncator(" ".join(quotation.text.split())).chars(_LISTED)

    @admin.display(description="Speaker", ordering="turn__speaker__name")
    def spoken_by(self, quotation: Quotation) -> str:
        return quotation.turn.spoken_by

    @admin.display(description="Standing", ordering="turn__confidence")
    def standing(self, quotation: Quotation) -> str:
        return render_to_string("parts/turn_standing.html", {"turn": quotation.turn})

    @admin.display(description="In context")
    def context(self, quotation: Quotation) -> str:
        (pieces,) = in_context(quotation.book, [quotation.turn], reach=_CONTEXT)
        return render_to_string(
            "admin/annotations/context.html", {"pieces": unwrapped(pieces), "quotation": quotation}
        )

    def save_model(
        self, request: HttpRequest, obj: Quotation, form: SpeakerForm, change: bool
    ) -> None:
        label_speaker(obj.book, obj.span, form.chosen, user=signed_in(request), must_exist=True)


def _query(language: str, words: str) -> SearchQuery:
    given = Value(language), Value(words)
    respelt = Func(*given, function="narrdb_respelt", output_field=TextField())
    return SearchQuery(respelt, config=configuration(profile(language)), search_type="phrase")
