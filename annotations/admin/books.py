"""Books and collections."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html

from analysis.errors import UserError
from analysis.spans import Span
from annotations.actions.books import delete_book, move_body
from annotations.actions.cast import label_author_gender
from annotations.admin.access import CorpusAdmin, signed_in
from annotations.admin.excerpts import read_spans
from annotations.models import Book, Collection

_METADATA = ("title", "author", "author_gender", "year")
_BODY = ("body_start", "body_end")
_GLIMPSE = 200  # characters: enough to recognise where the body starts and ends


class BookForm(forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        start, end = (self.cleaned_data.get(name) for name in _BODY)
        if start is not None and end is not None and not start < end <= self.instance.length:
            raise forms.ValidationError(
                f"The body must start before it ends, between 0 and {self.instance.length}."
            )
        return super().clean()


class DeletionForm(forms.Form):
    """Carries the number of labels that the user saw, so that a newer label stops the deletion."""

    labels = forms.IntegerField(min_value=0)


@admin.register(Book)
class BookAdmin(CorpusAdmin):
    form = BookForm
    list_display = ("title", "author", "year", "words", "status", "added", "page")
    list_filter = ("status", "collections", "author_gender")
    search_fields = ("title", "author", "slug")
    readonly_fields = ("slug", "language", "form_of_text", "file_name", "length", "opens", "closes")
    fieldsets = (
        (None, {"fields": _METADATA}),
        ("Body", {"fields": ("body_start", "opens", "body_end", "closes")}),
        ("File", {"fields": ("slug", "file_name", "language", "form_of_text", "length")}),
    )

    def view_on_site(self, book: Book) -> str:
        return reverse("pages:book", args=[book.slug])

    @admin.display(description="Analysis")
    def page(self, book: Book) -> str:
        return format_html('<a class="link" href="{}">Open</a>', self.view_on_site(book))

    @admin.display(description="Form")
    def form_of_text(self, book: Book) -> str:
        return book.get_form_display()

    @admin.display(description="Opens with")
    def opens(self, book: Book) -> str:
        (text,) = read_spans(book, [Span(book.body_start, book.body_start + _GLIMPSE)])
        return " ".join(text.split()) + "…"

    @admin.display(description="Closes with")
    def closes(self, book: Book) -> str:
        (text,) = read_spans(book, [Span(max(0, book.body_end - _GLIMPSE), book.body_end)])
        return "…" + " ".join(text.split())

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Books come from files, through the upload page."""
        return False

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("pages:upload")

    def save_model(self, request: HttpRequest, obj: Book, form: BookForm, change: bool) -> None:
        # Workers write the other columns meanwhile.
        changed = {name: getattr(obj, name) for name in _METADATA if name in form.changed_data}
        body, gender = obj.body, changed.pop("author_gender", None)
        obj.save(update_fields=changed)
        if gender:
            label_author_gender(obj, gender, user=signed_in(request))
        if any(name in form.changed_data for name in _BODY):
            move_body(obj, body, user=signed_in(request))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Django's own page would load and list every row that the book owns."""
        book = self.get_object(request, object_id)
        if not self.has_delete_permission(request, book):
            raise PermissionDenied
        if book is None:
            raise Http404("There is no such book.")
        form = DeletionForm(request.POST)
        if request.method == "POST" and form.is_valid():
            try:
                delete_book(book, user=signed_in(request), labels=form.cleaned_data["labels"])
            except UserError as error:
                self.message_user(request, str(error), messages.ERROR)
            else:
                self.message_user(request, f"“{book}” was deleted.", messages.SUCCESS)
                return redirect("pages:library")
        context = {
            **self.admin_site.each_context(request),
            "title": f"Delete {book}",
            "book": book,
            "labels": book.labels.count(),
        }
        return TemplateResponse(request, "admin/annotations/book/delete.html", context)


@admin.register(Collection)
class CollectionAdmin(CorpusAdmin):
    list_display = ("name", "contents")
    search_fields = ("name",)
    autocomplete_fields = ("books",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        return super().get_queryset(request).annotate(size=Count("books")).order_by("name")

    @admin.display(description="Books", ordering="size")
    def contents(self, collection: Any) -> str:
        return format_html(
            '<a class="link" href="{}?collections__id__exact={}">{}</a>',
            reverse("admin:annotations_book_changelist"),
            collection.pk,
            collection.size,
        )
