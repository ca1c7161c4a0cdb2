"""One of a book's networks, and the passages behind one of its edges."""

from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import urlencode

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.admin.excerpts import read_story
from annotations.models import Book
from narrdb.charts.pages import drawing_context, drawn
from narrdb.networks import metrics
from narrdb.networks.api import MEDIA_TYPES
from narrdb.networks.selection import NetworkForm, SelectedNetwork
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.studies.wording import describe_significance, format_p
from narrdb.tables.results import grid_of
from narrdb.web import forms
from narrdb.web.rendering import render_page, whole_number

_LISTED = 100  # rows of a table
_PASSAGES = 20
_AROUND = 100  # characters of a passage's surroundings
_LONGEST = 900


class Controls(NetworkForm):
    nodes = forms.whole(40, 2, 150, "The strongest, which are drawn.", label="Nodes drawn")


def network(request: HttpRequest, slug: str) -> HttpResponse:
    book, form = get_object_or_404(Book, slug=slug), Controls.of_address(request.GET)
    if "image" in request.GET:
        require_fresh(Scope.of_book(book, "speakers"))
    shown: dict[str, Any] = {}
    try:
        chosen = SelectedNetwork(book, form.cleaned_data) if form.is_valid() else None
    except UserError as error:
        chosen, shown = None, {"problem": str(error)}
    community = whole_number(request.GET.get("community")) or 1
    if "figure" in request.GET:
        if chosen is None:
            raise Http404("With these settings there is no network to draw.")
        return drawn(request, chosen.stem, _drawings(chosen, community))
    return render_page(
        request,
        "pages/networks/network.html",
        f"Network of {book.title}",
        book=book,
        tab="networks:network",
        form=form.offer_works(book),
        **shown | (_tables(chosen, community) if chosen else {}),
        **drawing_context(),
    )


def edge(request: HttpRequest, slug: str, source: int, target: int) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    chosen = SelectedNetwork(book, NetworkForm.of_address(request.GET).checked())
    if not {source, target} <= chosen.graphs.entities.keys():
        raise Http404("One of the two has been merged, or has left the cast.")
    spans = [
        one.span for one in chosen.cooccurrences if {one.source, one.target} == {source, target}
    ]
    page = Paginator(spans, _PASSAGES).get_page(request.GET.get("page"))
    windows = sorted(map(_around, page))
    texts = dict(zip(windows, read_story(book, windows), strict=True))
    title = f"{chosen.name(source)} and {chosen.name(target)}"
    return render_page(
        request,
        "pages/networks/edge.html",
        title,
        book=book,
        tab="networks:network",
        graph=chosen.graph,
        page=page,
        passages=[(span, _excerpt(texts[_around(span)])) for span in page],
    )


def _around(span: Span) -> Span:
    return Span(max(0, span.start - _AROUND), span.end + _AROUND)


def _excerpt(text: str) -> str:
    """Both ends matter: a place opens it, and a character closes it."""
    parts = [text] if len(text) <= _LONGEST else [text[: _LONGEST // 2], text[-_LONGEST // 2 :]]
    return " […] ".join(" ".join(part.split()[1:-1]) for part in parts)


def _query(chosen: SelectedNetwork) -> str:
    given = chosen.given
    return urlencode(
        {name: given[name] for name in NetworkForm.base_fields if given[name] not in (None, "")}
    )


def _drawings(chosen: SelectedNetwork, community: int) -> dict[str, Any]:
    from narrdb.networks import charts

    drawings: dict[str, Any] = {"timeline": charts.timeline, "intervals": charts.intervals}
    if chosen.network.nodes:
        drawings |= {
            "network": partial(charts.network, query=_query(chosen)),
            "change": charts.change,
        }
    if community <= len(chosen.communities):
        drawings["dendrogram"] = partial(charts.dendrogram, community=community)
    drawings |= charts.book_charts(chosen)
    return {name: partial(drawing, chosen=chosen) for name, drawing in drawings.items()}


def _tables(chosen: SelectedNetwork, community: int) -> dict[str, Any]:
    nodes = [{k: v for k, v in row.items() if k != "id"} for row in metrics.nodes(chosen)]
    test = chosen.modularity_test
    return {
        "chosen": chosen,
        "query": _query(chosen),
        "formats": MEDIA_TYPES,
        "summary": metrics.summary(chosen),
        "significance": test and f"{describe_significance(test.p)} ({format_p(test.p)})",
        "has_aliases": bool(metrics.aliases(chosen)),
        "has_spokes": any(star.characters for star in chosen.stars),
        "community": community if community <= len(chosen.communities) else None,
        "communities": range(1, len(chosen.communities) + 1),
        "nodes": grid_of(nodes[:_LISTED]),
        "places": grid_of(list(metrics.places(chosen))[:_LISTED]),
        "edges": list(metrics.edges(chosen))[:_LISTED],
    }
