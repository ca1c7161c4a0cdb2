"""Import and edit books' metadata, and group books into collections."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.locks import locked
from annotations.metadata.collections import Criteria, refill
from annotations.metadata.descriptions import Facts, apply_descriptions, describe
from annotations.metadata.files import MetadataRecord
from annotations.metadata.matching import Matches, match
from annotations.models import Book, Collection, Description
from annotations.models.fields import NAME_LENGTH
from annotations.permissions import require


def check_name(name: str) -> str:
    """Return a collection's name on one line, or raise `UserError`."""
    if not 0 < len(name := one_line(name)) <= NAME_LENGTH:
        raise UserError(f"A collection's name must have 1 to {NAME_LENGTH} characters.")
    return name


def check_by_hand(name: str) -> None:
    """Refuse the name of a collection whose books a filter chooses."""
    if Collection.objects.filter(name=check_name(name)).exclude(criteria={}).exists():
        raise UserError(f"A filter chooses the books of {name!r}; name another collection.")


def change_collection(
    name: str, add: Sequence[Book] = (), remove: Sequence[Book] = ()
) -> Collection:
    """Change a collection by hand, making it if it is new. The caller checks the permission."""
    with transaction.atomic():
        check_by_hand(name)
        collection, _ = Collection.objects.get_or_create(name=check_name(name))
        collection.books.add(*add)
        collection.books.remove(*remove)
    return collection


def set_filter(name: str, criteria: Criteria, *, user: User | None = None) -> Collection:
    """Replace a collection's filter. With no criteria, its books stay as if chosen by hand."""
    stored = criteria.stored()
    with transaction.atomic():
        collection, is_new = Collection.objects.get_or_create(name=check_name(name))
        require(user, "add_collection" if is_new else "change_collection")
        if stored and not collection.criteria and collection.books.exists():
            raise UserError(f"The books of {name!r} were chosen by hand; use another name.")
        collection.criteria = stored
        collection.save(update_fields=("criteria",))
        if stored:
            refill(collection)
    return collection


def find_books(entries: Sequence[MetadataRecord], books: QuerySet[Book] | None = None) -> Matches:
    """Match the records to these books, or to the whole library. Nothing is stored."""
    among = Book.objects.all() if books is None else books
    return match(entries, list(among.prefetch_related("descriptions")))


def import_metadata(matches: Matches, origin: int, *, user: User | None = None) -> None:
    """Store each matched record as its book's description from that origin."""
    require(user, "change_book")
    with transaction.atomic():
        # In one order, so that two imports cannot wait for each other.
        for entry, book in sorted(matches.pairs, key=lambda pair: pair[1].pk):
            add_description(book, origin, entry.facts, user=user)


def add_description(book: Book, origin: int, facts: Facts, *, user: User | None = None) -> None:
    """Add facts to what one origin says about the book."""
    require(user, "change_book")
    with locked(book):
        describe(book, origin, facts)


def forget_edits(book: Book, *, user: User | None = None) -> None:
    """Go back to what the sheets, the catalogue and the file say."""
    require(user, "change_book")
    with locked(book):
        book.descriptions.filter(origin=Description.Origin.EDIT).delete()
        apply_descriptions(book)
