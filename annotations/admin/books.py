"""The admin's list of books, and the form that changes a book's metadata and body."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.document import Author
from annotations.actions.books import delete_book, move_body, set_form, set_language
from annotations.actions.metadata import add_description, forget_edits
from annotations.admin.base import CorpusAdmin, moment, signed_in
from annotations.admin.excerpts import read_spans
from annotations.admin.forms import LinesField, PairsField
from annotations.kinds.author_gender import label_author_gender
from annotations.metadata.descriptions import Facts, author_facts
from annotations.models import Book, Description
from annotations.spelling import alphabetical

BODY = ("body_start", "body_end")
_AS_TYPED = ("title", "year", "gutenberg_id", "genre", "subjects")

_METADATA = (
    "title",
    "author",
    ("author_gender", "author_gender_source"),
    "author_birth_year",
    ("year", "genre"),
    ("subjects", "extra"),
    ("gutenberg_id", "released"),
)
_GLIMPSE = 200  # characters: enough to recognise where the body starts and ends


class BookForm(forms.ModelForm):
    subjects = LinesField(help_text="One to a line.")
    extra = PairsField(label="Further columns", help_text="One to a line, as decade = 1860s.")
    form = forms.ChoiceField(
        choices=Book.Form.choices,
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text="A change finds the body, sections and speakers anew. Labels are kept.",
    )
    language = forms.CharField(
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="A code such as en or fr. A change starts the analysis again. Labels are kept.",
    )
    forget_edits = forms.BooleanField(
        required=False,
        widget=UnfoldBooleanWidget,
        label="Forget earlier edits",
        help_text="Go back to what the sheets, the catalogue and the file say.",
    )

    def clean(self) -> dict[str, Any] | None:
        start, end = (self.cleaned_data.get(name) for name in BODY)
        if start is not None and end is not None and not start < end <= self.instance.length:
            raise forms.ValidationError(
                f"The body must start before it ends, between 0 and {self.instance.length}."
            )
        return super().clean()

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def facts(self) -> Facts:
        """Only what was changed, so that later imports may still fill in the rest."""
        changes = self.changes()
        facts = {name: changes[name] for name in _AS_TYPED if name in changes}
        if "author" in changes:
            facts["authors"] = author_facts([Author(changes["author"])])
        if "author_birth_year" in changes:
            facts["birth_year"] = changes["author_birth_year"]
        if "released" in changes:
            facts["released"] = changes["released"] and changes["released"].isoformat()
        if "extra" in changes:
            before, after = self.initial["extra"], changes["extra"]
            names = [name for name in before | after if before.get(name) != after.get(name)]
            facts["extra"] = {name: after.get(name, "") for name in names}
        return facts


class DeletionForm(forms.Form):
    """Carries the number of labels that the user saw, so that a newer label stops the deletion."""

    labels = forms.IntegerField(min_value=0)


@admin.register(Book)
class BookAdmin(CorpusAdmin):
    form = BookForm
    list_display = ("page", "author", "year", "language", "size", "state", "when", "details")
    list_display_links = ("details",)
    when = moment("added")
    list_filter = ("status", "language", "collections", "author_gender")
    when_empty = "Books come from files: novels, plays and screenplays."
    search_fields = ("title__unaccent", "author__unaccent", "slug")
    readonly_fields = ("slug", "author_gender_source", "file_name", "length", "opens", "closes")

    def get_fieldsets(self, request: HttpRequest, obj: Book | None = None) -> list[Any]:
        forgetting = ("forget_edits",) if self.has_change_permission(request, obj) else ()
        about = "Part several authors with semicolons. Your edits outrank any import."
        return [
            ("Metadata", {"fields": (*_METADATA, *forgetting), "description": about}),
            ("Reading", {"fields": (("form", "language"),)}),
            ("Body", {"fields": ("body_start", "opens", "body_end", "closes")}),
            ("File", {"fields": ("slug", "file_name", "length")}),
        ]

    def view_on_site(self, book: Book) -> str:
        return reverse("pages:book", args=[book.slug])

    @admin.display(description="Title", ordering=alphabetical("title"))
    def page(self, book: Book) -> str:
        return format_html('<a class="link" href="{}">{}</a>', self.view_on_site(book), book)

    @admin.display(description="Words", ordering="words")
    def size(self, book: Book) -> str:
        return f"{book.words:,}"

    @admin.display(description="Status", ordering="status")
    def state(self, book: Book) -> str:
        badge = '<span class="badge badge-{}">{}</span>'
        return format_html(badge, book.status, book.get_status_display())

    @admin.display(description="")
    def details(self, book: Book) -> str:
        return "Details"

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
        """Through the actions only, each of which reads `obj` afresh."""
        user, body, changes = signed_in(request), obj.body, form.changes()
        if changes.get("forget_edits"):
            forget_edits(obj, user=user)
        if facts := form.facts():
            add_description(obj, Description.Origin.EDIT, facts, user=user)
        if "author_gender" in changes:
            label_author_gender(obj, changes["author_gender"], user=user)
        if changes.get("form"):
            set_form(obj, changes["form"], user=user)
        if changes.get("language"):
            set_language(obj, changes["language"].lower(), user=user)
        if not changes.keys().isdisjoint(BODY):
            move_body(obj, body, user=user)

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
            "comments": book.comments.count(),
        }
        return TemplateResponse(request, "admin/annotations/book/delete.html", context)
