"""The whole page, with every panel in place."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotations.admin.access import signed_in
from annotations.models import Book
from annotations.reviewing.estimate import estimate
from narrdb.axes.panel import arcs_panel
from narrdb.books.library import with_figures
from narrdb.books.progress import stages_panel
from narrdb.cast.panel import cast_panel
from narrdb.quotations.pages import dialogue_panel
from narrdb.web.rendering import render_page

_DOWNLOADS = {
    "quotations": "Quotations",
    "characters": "Characters",
    "chunks": "Chunks",
    "chunk_scores": "Chunk scores",
    "books": "Metadata",
}


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(with_figures(Book.objects.all()), slug=slug)
    user = signed_in(request)
    return render_page(
        request,
        "pages/book/overview.html",
        book.title,
        book=book,
        downloads=_DOWNLOADS,
        estimate=estimate(book),
        # First, so that a result stored while the others are read still triggers a refresh.
        **stages_panel(book),
        **arcs_panel(book),
        **cast_panel(book, request.GET, user),
        **dialogue_panel(book, request.GET, user),
    )
