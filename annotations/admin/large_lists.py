"""Lists of rows that every book has many of, and so a library has millions."""

from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest
from unfold.contrib.filters.admin import AutocompleteSelectFilter
from unfold.paginator import InfinitePaginator

from annotations.admin.access import CorpusAdmin

BOOK_FILTER = ("book", AutocompleteSelectFilter)
_OF_ONE_BOOK = ("book__id__exact", "turn__speaker")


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
