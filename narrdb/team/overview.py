"""A book's Team tab: its assignments, and how far its annotators agree."""

from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotations.admin.access import signed_in
from annotations.models import Book, Label
from annotations.models.labels import LabelQuerySet
from annotations.teamwork.agreement import agreement
from annotations.teamwork.ballots import KINDS, comparable
from annotations.teamwork.progress import progress
from annotations.teamwork.ties import ties
from narrdb.team.assignments import AssignmentForm
from narrdb.web.rendering import render_page


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    user, book = signed_in(request), get_object_or_404(Book, slug=slug)
    form = AssignmentForm(book, request)
    if request.method == "POST" and form.save(user):
        messages.success(request, "Assigned. Each annotator finds it under My work.")
        return redirect("team:book", slug)
    chosen = request.GET.get("labels", "")
    assignments = book.assignments.order_by(F("closed").desc(nulls_first=True), "start_char", "pk")
    return render_page(
        request,
        "pages/team/book.html",
        f"Team: {book}",
        book=book,
        tab="team:book",
        form=form,
        rows=progress(assignments, user),
        tables=[_table(book, kind, comparable(user), chosen) for kind in KINDS],
        ties=ties(book),
        has_hidden=any(one.hides for one in assignments),
    )


def _table(book: Book, kind: str, labels: LabelQuerySet, chosen: str) -> dict[str, Any]:
    return {
        "kind": kind,
        "unit": "turn" if kind == Label.Kind.SPEAKER else "character",
        "agreement": agreement(book, kind, labels, chosen),
    }
