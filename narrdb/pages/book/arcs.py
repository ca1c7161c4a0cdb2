"""A book's course along each axis."""

from bisect import bisect_right
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Arc, Book
from narrdb.pages.charts import arc_chart


def arcs_panel(book: Book) -> dict[str, Any]:
    # The fingerprint lets the browser keep a chart that a rerun left as it was.
    return {"arcs": [(arc.axis, hash(tuple(arc.curve))) for arc in _current_arcs(book)]}


def arcs(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    return render(request, "pages/book/arcs.html", {"book": book, **arcs_panel(book)})


def specification(request: HttpRequest, slug: str, axis: str) -> HttpResponse:
    """One arc as Vega-Lite."""
    book = get_object_or_404(Book, slug=slug)
    arc = _current_arcs(book).filter(axis__name=axis).last()
    if arc is None:
        raise Http404("This book has no such arc.")
    chart = arc_chart(arc.axis, arc.curve, _chapters_along(book, len(arc.curve)))
    # The tests validate the chart; doing so on each request would be most of its time.
    return JsonResponse(chart.to_dict(validate=False))


def _current_arcs(book: Book) -> QuerySet[Arc]:
    current = book.arcs.filter(axis__is_current=True).exclude(curve=[])
    return current.select_related("axis").defer("scores", "axis__vector")


def _chapters_along(book: Book, points: int) -> list[str]:
    """The chapter at each of `points` even steps from the first chunk to the last."""
    middles = [sum(span) // 2 for span in book.chunks.values_list("start_char", "end_char")]
    sections = list(book.sections.all())
    if not middles:
        return [""] * points
    starts = [section.start_char for section in sections]
    titles = ["", *(section.title for section in sections)]
    step = (len(middles) - 1) / max(points - 1, 1)
    return [titles[bisect_right(starts, middles[round(i * step)])] for i in range(points)]
