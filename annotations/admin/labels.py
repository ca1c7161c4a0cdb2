"""The history of what people have said."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from annotations.admin.access import ReadOnlyAdmin, moment, signed_in
from annotations.admin.excerpts import read_spans
from annotations.admin.large_lists import BOOK_FILTER, LargeListAdmin
from annotations.models import Label


@admin.register(Label)
class LabelAdmin(ReadOnlyAdmin, LargeListAdmin):
    list_display = ("when", "user", "role", "book", "kind", "about", "value", "is_latest")
    when = moment("created")
    list_filter = (BOOK_FILTER, "kind", "role", "user")
    when_empty = "Correct or confirm a speaker on a book's Review tab, and it is listed here."
    search_fields = ("value", "entity__name__unaccent", "user__username")
    search_help_text = "Value, character or user"
    fields = (*list_display, "passage", "supersedes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Label]:
        # For an EXISTS, PostgreSQL would gather every standing label in the library first.
        standing = Label.objects.standing().filter(pk=OuterRef("pk")).values("pk")[:1]
        labels = Label.objects.visible_to(signed_in(request)).annotate(stands=Subquery(standing))
        return labels.select_related("book", "user", "entity")

    @admin.display(description="About")
    def about(self, label: Label) -> str:
        if subject := label.entity or label.subject:
            return str(subject)
        place = {"at": label.span.start, "to": label.span.end}
        address = reverse("reader:read", args=[label.book.slug], query=place)
        return format_html('<a class="link" href="{}">A passage</a>', address)

    @admin.display(description="Their last word", boolean=True)
    def is_latest(self, label: Any) -> bool:
        return bool(label.stands)

    @admin.display(description="Passage")
    def passage(self, label: Label) -> str:
        (text,) = read_spans(label.book, [label.span])
        return " ".join(text.split()) or self.get_empty_value_display()
