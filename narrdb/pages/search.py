"""Find passages by meaning."""

from django import forms
from django.http import HttpRequest, HttpResponse

from analysis.errors import UserError
from annotations.models import Book
from narrdb.pages.rendering import render_page
from narrdb.search.passages import search

_SHOWN = 20  # passages: about as many as anyone reads before rewording the search


class SearchForm(forms.Form):
    q = forms.CharField(required=False)
    book = forms.ModelChoiceField(
        Book.objects.only("slug", "title"),
        to_field_name="slug",
        required=False,
        empty_label="All books",
        widget=forms.Select({"class": "field", "aria-label": "Book"}),
        error_messages={"invalid_choice": "That book is not in the library."},
    )


def search_page(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    passages = None
    if form.is_valid() and (text := form.cleaned_data["q"]):
        try:
            passages = search(text, book=form.cleaned_data["book"], limit=_SHOWN)
        except UserError as error:
            form.add_error(None, str(error))
    return render_page(request, "pages/search.html", "Search", form=form, passages=passages)
