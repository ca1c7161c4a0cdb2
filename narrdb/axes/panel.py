"""The panel of a book's overview that shows its arc on each axis."""

from bisect import bisect_right
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotations.admin.base import signed_in
from annotations.in_force.sections import find_work, works_in
from annotations.models import Book
from narrdb.axes.charts import arc_chart
from narrdb.axes.versions import current_arcs
from narrdb.charts.pages import drawing_context
from narrdb.charts.style import for_page
from narrdb.studies import running


def arcs_panel(book: Book, query: QueryDict) -> dict[str, Any]:
    """Return the panel's context."""
    work = find_work(book, query.get("work", ""))
    # The fingerprint lets the browser keep a chart that a rerun left as it was.
    arcs = [(arc.axis, hash(tuple(arc.curve))) for arc in current_arcs(work)]
    chosen = {"work": work, "of_work": urlencode({"work": "" if work is book else work.title})}
    return {"arcs": arcs, "works": works_in([book]).get(book), **chosen, **drawing_context()}


def arcs(request: HttpRequest, slug: str) -> HttpResponse:
    """Render the panel alone."""
    book = get_object_or_404(Book, slug=slug)
    return render(request, "pages/book/arcs.html", {"book": book, **arcs_panel(book, request.GET)})


def specification(request: HttpRequest, slug: str, axis: str) -> HttpResponse:
    """Return one arc as Vega-Lite."""
    book = find_work(get_object_or_404(Book, slug=slug), request.GET.get("work", ""))
    arc = next((one for one in current_arcs(book) if one.axis.name == axis), None)
    if arc is None:
        raise Http404("This book has no such arc.")
    chart = arc_chart(arc.axis, arc.curve, _places_along(book, len(arc.curve)))
    # The tests validate the chart; doing so on each request would be most of its time.
    return JsonResponse(for_page(chart.to_dict(validate=False)))


@require_POST
def similar(request: HttpRequest, slug: str) -> HttpResponse:
    """Start a study of the books whose arcs are most like this one's."""
    book = get_object_or_404(Book, slug=slug)
    study = running.start("similar", {"book": book.slug}, user=signed_in(request))
    return redirect("studies:study", study.pk)


def _places_along(book: Book, points: int) -> list[dict[str, str]]:
    """The chapter and the passage at each of `points` even steps through the chunks."""
    spans = list(book.inside(book.chunks.values_list("start_char", "end_char"))) or [book.body]
    sections = list(book.sections.all())
    starts = [section.start_char for section in sections]
    titles = ["", *(section.title for section in sections)]
    step, reader = (len(spans) - 1) / max(points - 1, 1), reverse("reader:read", args=[book.slug])
    return [
        {
            "chapter": titles[bisect_right(starts, (start + end) // 2)],
            "link": f"{reader}?at={start}&to={end}",
        }
        for start, end in (spans[round(i * step)] for i in range(points))
    ]
