"""Lock a book for a change and announce it, or take an advisory lock on work without a row."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection, transaction
from django.dispatch import Signal

from analysis.errors import UserError
from annotations.models import Book

# Sent with `book` inside the transaction, so a change and its rerun are committed together.
book_changed = Signal()


@contextmanager
def locked(book: Book) -> Iterator[None]:
    """Open a transaction in which nobody else changes the book, and read `book` afresh."""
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


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Take an advisory lock until the commit. Shared holders do not wait for each other."""
    mode = "_shared" if shared else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{mode}(hashtext(%s), 0)", [f"narrdb {name}"])


@contextmanager
def holding(name: str) -> Iterator[None]:
    """Take an advisory lock, and hold it across any number of transactions."""
    key = [f"narrdb {name}"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext(%s), 0)", key)
    try:
        yield
    finally:
        # A connection that has broken took the lock with it.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(hashtext(%s), 0)", key)
