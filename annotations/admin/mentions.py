"""The admin's list of mentions, in which one can be added, removed, retyped or given a meaning."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from annotations.admin.base import BOOK_FILTER, LabellingAdmin, LargeListAdmin, signed_in
from annotations.admin.speaker_form import chosen_entity
from annotations.kinds.mention import TYPES, label_mention
from annotations.models import Mention
from annotations.models.fields import NAME_LENGTH


class MentionForm(forms.ModelForm):
    name = forms.CharField(
        label="It means",
        required=False,
        max_length=NAME_LENGTH,
        widget=UnfoldAdminTextInputWidget,
        help_text="The name or alias of a character or a place.",
    )
    is_new = forms.BooleanField(
        label="Add this name to the cast", required=False, widget=UnfoldBooleanWidget
    )
    new_type = forms.ChoiceField(
        label="Or it is",
        choices=[("", "Choose a type"), *TYPES.items()],
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text="Without a name, it then means nothing in the cast.",
    )

    def clean(self) -> dict[str, Any] | None:
        if not self.errors and not (self.cleaned_data["name"] or self.cleaned_data["new_type"]):
            raise forms.ValidationError("Type a name, or choose a type.")
        return super().clean()


@admin.register(Mention)
class MentionAdmin(LabellingAdmin, LargeListAdmin):
    form = MentionForm
    list_display = ("text", "entity", "type", "source", "book", "start_char")
    list_filter = (BOOK_FILTER, "type", "source")
    when_empty = "They appear here once a book is analysed."
    autocomplete_fields = ("book",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mention]:
        return super().get_queryset(request).select_related("book", "entity")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("book", "words", "meaning", "source") if obj else ()

    def get_fields(self, request: HttpRequest, obj: Mention | None = None) -> tuple[str, ...]:
        about = self.get_readonly_fields(request, obj) or ("book", "start_char", "end_char")
        return (*about, *MentionForm.declared_fields) if self.has_add_permission(request) else about

    @admin.display(description="Words")
    def words(self, mention: Mention) -> str:
        place = {"at": mention.start_char, "to": mention.end_char, "mentions": 1}
        address = reverse("reader:read", args=[mention.book.slug], query=place)
        return format_html('<a class="link" href="{}">{}</a>', address, mention.text)

    @admin.display(description="Now")
    def meaning(self, mention: Mention) -> str:
        return str(mention.entity or TYPES[mention.type])

    def save_model(self, request: HttpRequest, obj: Mention, form: Any, change: bool) -> None:
        user, given = signed_in(request), form.cleaned_data
        pressed = {"add": given["name"]} if given["is_new"] else {}
        meant = chosen_entity(obj.book, user, given["name"], pressed) if given["name"] else None
        label_mention(obj.book, obj.span, user=user, kind=given["new_type"], entity=meant)

    def log_addition(self, request: HttpRequest, obj: Mention, message: Any) -> Any:
        """History has the edit, as it has a change's."""

    def response_add(
        self, request: HttpRequest, obj: Mention, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        return self.response_change(request, obj)
