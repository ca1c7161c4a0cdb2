"""The reader's page, and its text alone for the script that refreshes it after a change."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from analysis.document.spans import Span
from annotations.admin.access import signed_in
from annotations.models import Book
from annotations.reviewing.viewpoint import Viewpoint
from narrdb.reader.paging import SLIVER, OpenPage, Page, open_at, open_page, pages_of
from narrdb.reader.setting import set_page
from narrdb.reader.voices import references_in, spoken_in
from narrdb.web.rendering import is_fragment, render_page, whole_number


def read(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    viewpoint = Viewpoint(book, signed_in(request))
    pages = pages_of(book, list(book.sections.all()))
    at = _offset(book, request.GET)
    to = min(whole_number(request.GET.get("to")), book.length)
    passage = Span(at, to) if at is not None and at < to else None
    opened = _open(book, pages, at, whole_number(request.GET.get("page")))
    mentions = request.GET.get("mentions") == "1"
    paragraphs = set_page(
        opened,
        spoken_in(viewpoint, opened.span),
        references_in(viewpoint, opened.span) if mentions else (),
        passage=passage,
        is_script=book.form != Book.Form.PROSE,
    )
    context: dict[str, Any] = {"book": book, "paragraphs": paragraphs}
    if at is not None and paragraphs:
        context["target"] = next((one for one in paragraphs if one.span.end > at), paragraphs[-1])
    if is_fragment(request):
        return render(request, "pages/reader/text.html", context)
    number = opened.page.number
    return render_page(
        request,
        "pages/reader/read.html",
        f"{book.title}: {opened.page}",
        tab="reader:read",
        pages=pages,
        opened=opened,
        previous=pages[number - 2] if number > 1 else None,
        following=pages[number] if number < len(pages) else None,
        mentions=mentions,
        is_lost="at" in request.GET and at is None,
        passage_end=to if passage and to > opened.span.end else None,
        **context,
    )


def _offset(book: Book, query: QueryDict) -> int | None:
    """The linked offset, if the book has it."""
    given = query.get("at", "")
    offset = whole_number(given)
    return offset if (offset or given == "0") and offset < book.length else None


def _open(book: Book, pages: Sequence[Page], at: int | None, number: int) -> OpenPage:
    if at is None and 1 <= number <= len(pages):
        return open_page(book, pages[number - 1])
    if at is None:
        # The space before the first chapter may be on the front matter's page.
        at = min(book.body_start + SLIVER, book.body_end) - 1
    return open_at(book, pages, at)
