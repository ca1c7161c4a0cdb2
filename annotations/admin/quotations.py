"""Quotations, each in its context."""

from typing import Any, cast

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.text import Truncator

from annotations.actions.speakers import label_speaker
from annotations.admin.access import LabellingAdmin, signed_in
from annotations.admin.excerpts import in_context
from annotations.admin.speakers import SpeakerForm
from annotations.models import Quotation

_CONTEXT = 250  # characters either side: a few turns of an exchange
_LISTED = 90  # characters that fit one row of the list


@admin.register(Quotation)
class QuotationAdmin(LabellingAdmin):
    form = SpeakerForm
    list_display = ("opening", "spoken_by", "standing", "book")
    list_filter = ("turn__source", "turn__disputed", "book")
    search_fields = ("text", "turn__speaker__name__unaccent")
    readonly_fields = ("book", "context", "spoken_by", "standing")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Quotation]:
        return super().get_queryset(request).select_related("book", "turn__speaker")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = cast(type[SpeakerForm], super().get_form(request, *args, **kwargs))
        form.user = signed_in(request)
        return form

    def get_fields(self, request: HttpRequest, obj: Quotation | None = None) -> tuple[str, ...]:
        if self.has_change_permission(request, obj):
            return ("book", "context", "standing", "speaker", "new_name")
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
            "admin/annotations/context.html", {"pieces": pieces, "quotation": quotation}
        )

    def save_model(
        self, request: HttpRequest, obj: Quotation, form: SpeakerForm, change: bool
    ) -> None:
        label_speaker(obj.book, obj.span, form.chosen, user=signed_in(request), must_exist=True)
