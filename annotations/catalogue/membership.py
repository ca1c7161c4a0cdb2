"""Keep each filtered collection's books equal to those that meet its criteria."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotations.catalogue.criteria import Criteria
from annotations.locks import lock_until_commit
from annotations.models import Book, Collection

_FILTERED_ON = frozenset(
    "author author_birth_year author_gender year genre subjects extra form language".split()
)


def refill(collection: Collection) -> None:
    """For new criteria, inside the transaction that saves them."""
    # A book that is being changed meanwhile would be judged by its old values.
    lock_until_commit("filters")
    criteria = Criteria(**collection.criteria)
    books = Book.objects.prefetch_related("authorships")
    collection.books.set([book.pk for book in books if criteria.admit(book)])


@transaction.atomic
def refill_all() -> None:
    """For books that have changed without a signal, as in a migration."""
    for collection in Collection.objects.exclude(criteria={}):
        refill(collection)


@receiver(post_save, sender=Book)
def reshelve(instance: Book, update_fields: frozenset[str] | None, **signal: Any) -> None:
    """A signal, since labels, undoing, imports and edits all change what filters read."""
    if update_fields is not None and update_fields.isdisjoint(_FILTERED_ON):
        return
    with transaction.atomic():
        lock_until_commit("filters", shared=True)
        if filtered := list(Collection.objects.exclude(criteria={})):
            book = Book.objects.prefetch_related("authorships").get(pk=instance.pk)
            admitted = [each for each in filtered if Criteria(**each.criteria).admit(book)]
            book.collections.remove(*(each for each in filtered if each not in admitted))
            book.collections.add(*admitted)
