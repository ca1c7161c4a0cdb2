"""The base classes of the admin: who may see and change the corpus, and very long lists."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import date
from django.urls import reverse
from unfold.admin import ModelAdmin
from unfold.contrib.filters.admin import AutocompleteSelectFilter
from unfold.paginator import InfinitePaginator

from analysis.errors import UserError
from annotations.admin.forms import MergingForm
from annotations.locks import lock_until_commit
from annotations.models import Book

BOOK_FILTER = ("book", AutocompleteSelectFilter)
_OF_ONE_BOOK = ("book__id__exact", "turn__speaker")


def signed_in(request: HttpRequest) -> User:
    """The user of a request that the admin has already let in."""
    return cast(User, request.user)


def moment(field: str) -> Any:
    """A column that writes a time as the other pages do."""

    @admin.display(description=field.capitalize(), ordering=field)
    def column(self: ModelAdmin, row: Model) -> str | None:
        return date(getattr(row, field), "j\u00a0M\u00a0Y, H:i") or None

    return column


class MergingAdmin(ModelAdmin):
    """Its change form saves only what the user changed: see `MergingForm`."""

    change_form_before_template = "admin/annotations/shown_values.html"
    confirms = False

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, *args, **kwargs)
        if obj is None:
            return form
        return type(form)(form.__name__, (MergingForm, form), {"confirms": self.confirms})

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with transaction.atomic():
            if request.method == "POST":
                # Two saves at once would each be compared with the row as it was before both.
                lock_until_commit(f"change {request.path!a}")
            return super().changeform_view(request, *args, **kwargs)


class CorpusAdmin(MergingAdmin):
    """Open for any member of staff to read. An action's refusal is shown as a message."""

    # Bulk deletion would go round the actions.
    actions = None
    list_per_page = 50

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.admin_site.has_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.admin_site.has_permission(request)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """The template of an empty list gets no request, and so cannot ask for a permission."""
        listed = super().get_changelist_instance(request)
        may_add = signed_in(request).has_perm("annotations.add_book")
        listed.offers_books = lambda: may_add and not Book.objects.exists()
        return listed

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except UserError as error:
            self.message_user(request, f"Nothing was saved. {error}", messages.ERROR)
            return HttpResponseRedirect(request.get_full_path())


class ReadOnlyAdmin(CorpusAdmin):
    """Rows that nobody edits by hand, not even a superuser."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class LabellingAdmin(ReadOnlyAdmin):
    """Predictions: saving the form adds a label, and never writes to the row itself."""

    confirms = True

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return signed_in(request).has_perm("annotations.add_label")

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        """Everybody can read the admin's log, and the label may be blind. History has the edit."""

    def response_change(self, request: HttpRequest, obj: Model) -> HttpResponse:
        self.message_user(request, "Your label was saved.", messages.SUCCESS)
        if "_continue" in request.POST:
            return HttpResponseRedirect(request.get_full_path())
        return self.response_post_save_change(request, obj)


class DerivedRowAdmin(LabellingAdmin):
    """Spans in force, which a label may add, replace or remove."""

    confirms = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    def view_on_site(self, row: Any) -> str:
        return reverse("reader:read", args=[row.book.slug], query={"at": row.start_char})

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        """History has the edit."""

    def response_add(self, request: HttpRequest, obj: Model, *args: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Model) -> HttpResponse:
        """The row may be gone, so there is no form to go on with."""
        self.message_user(request, "Your label was saved.")
        return self.response_post_save_change(request, obj)


def is_of_one_book(request: HttpRequest) -> bool:
    return any(request.GET.get(name) for name in _OF_ONE_BOOK)


class LargeListAdmin(CorpusAdmin):
    """Counting and sorting read every row, so they are offered once a book is chosen."""

    list_filter_submit = True
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_paginator(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Paginator:
        return (Paginator if is_of_one_book(request) else InfinitePaginator)(*args, **kwargs)

    def get_sortable_by(self, request: HttpRequest) -> Any:
        return super().get_sortable_by(request) if is_of_one_book(request) else ()
