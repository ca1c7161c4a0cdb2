"""The first page: recent books, with their status kept live."""

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotations.models import Answer, Book, Character, Label, Quotation, StageRun
from narrdb.web.counts import count_of
from narrdb.web.rendering import render_page, whole_number

RECENT = 24  # fills rows of two, three or four cards


def with_progress(books: QuerySet[Book]) -> QuerySet[Book]:
    """The books, each with its running stage in the list `running`."""
    running = StageRun.objects.filter(status=StageRun.Status.RUNNING)
    return books.prefetch_related(Prefetch("runs", running, to_attr="running"))


def with_figures(books: QuerySet[Book]) -> QuerySet[Book]:
    return with_progress(books).annotate(
        character_count=count_of(Character.objects.all(), "book"),
        quotation_count=count_of(Quotation.objects.exclude(turn__answer=Answer.NOT_SPEECH), "book"),
        label_count=count_of(Label.objects.public(), "book"),
    )


def library(request: HttpRequest) -> HttpResponse:
    books = with_figures(Book.objects.order_by("-id"))[:RECENT]
    return render_page(
        request, "pages/library.html", "Library", books=books, total=Book.objects.count()
    )


def progress(request: HttpRequest) -> HttpResponse:
    """The live parts of the books that a page is watching."""
    watched = map(whole_number, request.GET.getlist("book"))
    books = with_figures(Book.objects.filter(pk__in=list(watched)))
    return render(request, "pages/progress.html", {"books": books})
