"""Choose a book or a character by typing, where a menu would have to list them all."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.character_names import UnclearNameError
from annotations.models import Book

_OFFERED = 20
_MOST_WORDS = 10  # of a title, which are plenty to find it by


def suggestions(request: HttpRequest) -> HttpResponse:
    """The options for what has been typed in `parts/book_field.html`."""
    books = _matching(request.GET.get("book", "")).only("slug", "title", "author")
    return render(request, "parts/book_options.html", {"books": books[:_OFFERED]})


def find_typed_book(typed: str) -> Book:
    """By its slug, its title, or words that only one book's title and author have."""
    typed = one_line(typed)
    for books in (
        Book.objects.filter(slug=typed),
        Book.objects.filter(title__unaccent__iexact=typed),
        _matching(typed),
    ):
        if len(found := books.order_by()[:2]) > 1:
            raise UserError(f"Several books fit “{typed}”; choose one from the list.")
        if found:
            return found[0]
    raise UserError(f"No book is called “{typed}”.")


def offer_names(request: HttpRequest, unclear: UnclearNameError, target: str) -> HttpResponse:
    """Answer an htmx form with suggestions, in its element whose id is `target`."""
    response = render(request, "parts/name_choices.html", {"unclear": unclear})
    response["HX-Retarget"], response["HX-Reswap"] = f"#{target}", "innerHTML"
    return response


def _matching(typed: str) -> QuerySet[Book]:
    books = Book.objects.all()
    for word in one_line(typed).split()[:_MOST_WORDS]:
        in_names = Q(title__unaccent__icontains=word) | Q(author__unaccent__icontains=word)
        books = books.filter(in_names | Q(slug__contains=word))
    return books
