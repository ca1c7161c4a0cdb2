"""The books that a study's collections and slugs stand for."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Q

from analysis.languages import LANGUAGES
from annotations.languages import usual_language
from annotations.models import Book


def chosen_books(
    collections: Sequence[str], slugs: Sequence[str], *, compared: str = "", language: str = ""
) -> list[Book]:
    """With none chosen, all of them; but the sample story only if it is alone."""
    books = Book.objects.order_by("slug")
    if language:
        # A book in a language without models stays, to be reported as not analysed.
        books = books.exclude(language__in=set(LANGUAGES) - {language})
    if collections or slugs:
        shelved = Book.objects.filter(collections__name__in=collections).values("pk")
        return list(books.filter(Q(pk__in=shelved) | Q(slug__in=[*slugs, compared])))
    return list(books.filter(Q(is_sample=False) | Q(slug=compared))) or list(books)


def main_language(books: Sequence[Book], compared: str = "") -> str:
    """That of the book which the others are compared with, or else that of most."""
    usable = [book for book in books if book.has_models]
    counts = Counter(book.language for book in [b for b in usable if b.slug == compared] or usable)
    return max(LANGUAGES, key=counts.__getitem__) if counts else usual_language()
