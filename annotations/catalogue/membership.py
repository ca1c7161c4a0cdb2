"""Keep each filtered collection's books equal to those that meet its criteria."""

from typing import Any

from django.db import connection, transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotations.catalogue.criteria import Criteria
from annotations.models import Book, Collection

_FILTERED_ON = frozenset(
    "author author_birth_year author_gender year genre subjects extra form language".split()
)


def refill(collection: Collection) -> None:
    """For new criteria, inside the transaction that saves them."""
    with connection.cursor() as cursor:
        # A book that is being changed meanwhile would be judged by its old values.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('narrdb filters'), 0)")
    criteria = Criteria(**collection.criteria)
    books = Book.objects.prefetch_related("authorships")
    collection.books.set([book.pk for book in books if criteria.admit(book)])


@receiver(post_save, sender=Book)
def reshelve(instance: Book, update_fields: frozenset[str] | None, **signal: Any) -> None:
    """A signal, since labels, undoing, imports and edits all change what filters read."""
    if update_fields is not None and update_fields.isdisjoint(_FILTERED_ON):
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(hashtext('narrdb filters'), 0)")
        if filtered := list(Collection.objects.exclude(criteria={})):
            book = Book.objects.prefetch_related("authorships").get(pk=instance.pk)
            admitted = [each for each in filtered if Criteria(**each.criteria).admit(book)]
            book.collections.remove(*(each for each in filtered if each not in admitted))
            book.collections.add(*admitted)
