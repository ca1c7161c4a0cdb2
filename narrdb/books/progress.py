"""The state of a book's analysis. The page polls it, and it tells the other panels to refresh."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.actions.books import retry
from annotations.admin.access import signed_in
from annotations.admin.runs import origins
from annotations.models import Book
from narrdb.books.library import with_figures
from narrdb.web.rendering import whole_number


def stages_panel(book: Book) -> dict[str, Any]:
    runs = list(book.runs.all())
    return {
        "stages": [(run, origins(run)) for run in runs],
        "results": sum(run.results for run in runs),
    }


def stages(request: HttpRequest, slug: str) -> HttpResponse:
    """`results` is how many results the page has seen, and `status` the status that it shows."""
    book = get_object_or_404(with_figures(Book.objects.all()), slug=slug)
    panel = stages_panel(book)
    response = render(request, "pages/book/stages_update.html", {"book": book, **panel})
    seen = (whole_number(request.GET.get("results")), request.GET.get("status"))
    if seen != (panel["results"], book.status):
        response["HX-Trigger"] = "analysed"
    return response


@require_POST
def retry_stages(request: HttpRequest, slug: str) -> HttpResponse:
    retry(get_object_or_404(Book, slug=slug), user=signed_in(request))
    return redirect("pages:book", slug)


def announce_label(response: HttpResponse) -> HttpResponse:
    """Have the page start watching the rerun that a label has queued."""
    response["HX-Trigger"] = "labelled"
    return response
