"""What every action on a book shares: the permission check, the lock and the announcement."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal

from analysis.errors import UserError
from annotations.models import Book

# Sent with `book` inside the transaction, so a change and its rerun are committed together.
book_changed = Signal()


def require(user: User | None, permission: str) -> None:
    """Refuse a user who lacks the permission. None is whoever runs the command line."""
    if user is not None and not user.has_perm(f"annotations.{permission}"):
        raise PermissionDenied(f"{user} lacks the permission {permission}; give them another role.")


@contextmanager
def locked(book: Book) -> Iterator[None]:
    """A transaction in which nobody else changes the book, with `book` freshly read."""
    with transaction.atomic():
        try:
            book.refresh_from_db(from_queryset=Book.objects.select_for_update(no_key=True))
        except Book.DoesNotExist:
            raise UserError(f"The book {book.slug} has been deleted.") from None
        yield


@contextmanager
def changing(book: Book, *, in_bulk: bool = False) -> Iterator[None]:
    """Lock the book for a change that may leave its analysis stale.

    The rerun of a change that is made `in_bulk`, to many books, lets other reruns go first.
    """
    with locked(book):
        yield
        book_changed.send(sender=Book, book=book, in_bulk=in_bulk)
