"""Read a book's segments, and say which part each plays."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from analysis.document.spans import Span
from annotations.actions.structure_labels import label_structure
from annotations.admin.access import signed_in
from annotations.admin.excerpts import read_spans
from annotations.labelling.structure import categories
from annotations.models import Book, Source
from narrdb.web.receipts import receipt, to_receipt
from narrdb.web.rendering import render_page, whole_number
from narrdb.web.typography import reflowed

_PAGE = 10
_LONGEST = 2500  # characters that are shown of a scene


def structure(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    if request.method == "POST":
        span = Span(*(whole_number(request.POST.get(end)) for end in ("start", "end")))
        label = label_structure(
            book, span, request.POST.get("category", ""), user=signed_in(request)
        )
        return to_receipt(request.get_full_path(), label.edit)
    segments, names = book.segments.all(), list(categories(book.language))
    if (only := request.GET.get("only")) in names:
        segments = segments.filter(category=only)
    elif only == "-":
        segments = segments.filter(source=Source.MODEL).order_by("confidence", "position")
    before = segments.filter(end_char__lte=whole_number(request.GET.get("at"))).count()
    page = Paginator(segments, _PAGE).get_page(request.GET.get("page") or 1 + before // _PAGE)
    spans = sorted(one.span for one in page)
    texts = dict(zip(spans, read_spans(book, spans), strict=True))
    return render_page(
        request,
        "pages/emotion/structure.html",
        f"Structure of {book.title}",
        book=book,
        tab="emotion:emotion",
        receipt=receipt(request, book),
        page=page,
        segments=[(one, reflowed(texts[one.span])) for one in page],
        longest=_LONGEST,
        names=names,
        only=only,
    )
