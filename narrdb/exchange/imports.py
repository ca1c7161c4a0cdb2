"""A book's tab for import and export, and the forms on it."""

import re
from collections.abc import Callable
from typing import Any
from typing import cast as as_type

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from analysis.errors import UserError
from annotations.actions.carry_labels import carry_labels
from annotations.actions.changing import require
from annotations.actions.import_cast import import_cast
from annotations.actions.import_labels import import_labels
from annotations.exchange.reports import carried_report, cast_report, labels_report
from annotations.models import Book
from annotations.sheets.reader import MAX_MEGABYTES, read_enough
from narrdb.exchange.pdnc import import_uploaded
from narrdb.web.picking import picked
from narrdb.web.rendering import render_page

_MOST_LISTED = 50  # a few screens; the download has them all
_BEFORE_A_ROW = re.compile(r" (?=Line \d+: )")

Outcome = dict[str, Any]


def exchange(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, get_object_or_404(Book, slug=slug))


@require_POST
def labels(request: HttpRequest, slug: str) -> HttpResponse:
    def run(book: Book, user: User) -> Outcome:
        result = import_labels(book, _upload(request), user=user)
        return {"notes": labels_report(result)}

    return _attempt(request, slug, "add_label", run)


@require_POST
def cast(request: HttpRequest, slug: str) -> HttpResponse:
    def run(book: Book, user: User) -> Outcome:
        return {"notes": cast_report(import_cast(book, _upload(request), user=user))}

    return _attempt(request, slug, "add_label", run)


@require_POST
def carry(request: HttpRequest, slug: str) -> HttpResponse:
    def run(book: Book, user: User) -> Outcome:
        if not (typed := request.POST.get("book", "").strip()):
            raise UserError("Choose the edition that has the labels.")
        old = picked(typed)
        result = carry_labels(old, book, user=user)
        notes = carried_report(result.imported, len(result.unplaced))
        return {"notes": notes, "old": old, "unplaced": result.unplaced[:_MOST_LISTED]}

    return _attempt(request, slug, "curate", run)


@require_POST
def pdnc(request: HttpRequest, slug: str) -> HttpResponse:
    def run(book: Book, user: User) -> Outcome:
        files, title = request.FILES.getlist("files"), request.POST.get("title", "")
        result = import_uploaded(files, title, user)
        return {"notes": [f"Labels added: {result.added}."], "novel": result.book}

    return _attempt(request, slug, "curate", run)


def _attempt(
    request: HttpRequest, slug: str, permission: str, run: Callable[[Book, User], Outcome]
) -> HttpResponse:
    book, user = get_object_or_404(Book, slug=slug), as_type(User, request.user)
    require(user, permission)
    try:
        outcome = run(book, user)
    except UserError as error:
        response = _page(request, book, refusal=_BEFORE_A_ROW.sub("\n", str(error)))
        response.status_code = 400
        return response
    return _page(request, book, **outcome)


def _upload(request: HttpRequest) -> bytes:
    if file := request.FILES.get("file"):
        return read_enough(file)
    raise UserError("Choose a CSV file.")


def _page(request: HttpRequest, book: Book, **outcome: Any) -> HttpResponse:
    return render_page(
        request,
        "pages/exchange/exchange.html",
        f"{book.title}: import and export",
        book=book,
        tab="exchange:exchange",
        label_count=book.labels.visible_to(as_type(User, request.user)).standing().count(),
        megabytes=MAX_MEGABYTES,
        **outcome,
    )
