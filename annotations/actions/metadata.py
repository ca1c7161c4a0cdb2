"""Import and edit books' metadata."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotations.actions.changing import locked, require
from annotations.catalogue.descriptions import apply_descriptions, describe
from annotations.catalogue.facts import Facts
from annotations.catalogue.matching import Matches, match
from annotations.catalogue.sources import Entry
from annotations.models import Book, Description


def find_books(entries: Sequence[Entry], books: QuerySet[Book] | None = None) -> Matches:
    """Among these books, or in the whole library. Nothing is stored."""
    among = Book.objects.all() if books is None else books
    return match(entries, list(among.prefetch_related("descriptions")))


def import_metadata(matches: Matches, origin: int, *, user: User | None = None) -> None:
    require(user, "change_book")
    with transaction.atomic():
        # In one order, so that two imports cannot wait for each other.
        for entry, book in sorted(matches.pairs, key=lambda pair: pair[1].pk):
            add_description(book, origin, entry.facts, user=user)


def add_description(book: Book, origin: int, facts: Facts, *, user: User | None = None) -> None:
    require(user, "change_book")
    with locked(book):
        describe(book, origin, facts)


def forget_edits(book: Book, *, user: User | None = None) -> None:
    """Go back to what the sheets, the catalogue and the file say."""
    require(user, "change_book")
    with locked(book):
        book.descriptions.filter(origin=Description.Origin.EDIT).delete()
        apply_descriptions(book)
