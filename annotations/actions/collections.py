"""Group books, by hand or by a filter."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.actions.changing import require
from annotations.catalogue.criteria import Criteria
from annotations.catalogue.membership import refill
from annotations.models import Book, Collection
from annotations.models.fields import NAME_LENGTH


def check_name(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= NAME_LENGTH:
        raise UserError(f"A collection's name must have 1 to {NAME_LENGTH} characters.")
    return name


def check_by_hand(name: str) -> None:
    if Collection.objects.filter(name=check_name(name)).exclude(criteria={}).exists():
        raise UserError(f"A filter chooses the books of {name!r}; name another collection.")


def shelve(name: str, add: Sequence[Book] = (), remove: Sequence[Book] = ()) -> Collection:
    """Change a collection by hand, making it if it is new. The caller checks the permission."""
    with transaction.atomic():
        check_by_hand(name)
        collection, _ = Collection.objects.get_or_create(name=check_name(name))
        collection.books.add(*add)
        collection.books.remove(*remove)
    return collection


def set_filter(name: str, criteria: Criteria, *, user: User | None = None) -> Collection:
    """In place of any earlier filter. With no criteria, the books stay as if chosen by hand."""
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
