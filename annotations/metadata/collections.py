"""A collection's filter, and the upkeep that holds its books equal to those that pass."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from analysis.errors import UserError
from annotations.locks import lock_until_commit
from annotations.metadata.authors import name_key, plain_words
from annotations.metadata.descriptions import column_name
from annotations.models import Book, Collection
from annotations.spelling import plain

_FILTERED_ON = frozenset(
    "author author_birth_year author_gender year genre subjects extra form language".split()
)


@dataclass(frozen=True)
class Criteria:
    """A book must meet all that are given, and any one item of a list."""

    authors: Sequence[str] = ()
    year_from: int | None = None
    year_to: int | None = None
    born_from: int | None = None
    born_to: int | None = None
    genres: Sequence[str] = ()
    subjects: Sequence[str] = ()  # sought anywhere in the subjects and Gutenberg's bookshelves
    form: str = ""
    language: str = ""
    gender: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        parts = self.stored()
        parts |= parts.pop("columns", {})
        return "; ".join(
            f"{name.replace('_', ' ')}: "
            + (" or ".join(value) if isinstance(value, list | tuple) else str(value))
            for name, value in parts.items()
        )

    def stored(self) -> dict[str, Any]:
        for first, last in ((self.year_from, self.year_to), (self.born_from, self.born_to)):
            if first is not None and last is not None and first > last:
                raise UserError(f"The years run backwards, from {first} to {last}.")
        return {name: value for name, value in asdict(self).items() if value or value == 0}

    def admit(self, book: Book) -> bool:
        topics = plain("; ".join([*book.subjects, book.extra.get("bookshelves", "")]))
        return (
            self.form in ("", book.form)
            and self.language in ("", book.language)
            and self.gender in ("", book.author_gender)
            and _within(book.year, self.year_from, self.year_to)
            and _within(book.author_birth_year, self.born_from, self.born_to)
            and (not self.genres or any(_holds(book.genre, genre) for genre in self.genres))
            and (not self.subjects or any(plain(word) in topics for word in self.subjects))
            and all(_holds(book.extra.get(column_name(k), ""), v) for k, v in self.columns.items())
            and (not self.authors or any(_wrote(name, book) for name in self.authors))
        )


# The keywords by which the study of narrative arcs that narrdb follows chose its corpus.
PRESETS = {"fiction": Criteria(subjects=("fiction", "novel", "story", "drama", "poet"))}


def read_pairs(lines: Sequence[str]) -> dict[str, str]:
    """Return the names and values of texts such as "decade=1860s"."""
    pairs = {}
    for line in lines:
        name, sign, value = line.partition("=")
        if not sign or not name.strip():
            raise UserError(f"Write a name, = and a value, not {line[:40]!r}.")
        pairs[column_name(name)] = value.strip()
    return pairs


def refill(collection: Collection) -> None:
    """Choose a collection's books anew, inside the transaction that saves its criteria."""
    # A book that is being changed meanwhile would be judged by its old values.
    lock_until_commit("filters")
    criteria = Criteria(**collection.criteria)
    books = Book.objects.prefetch_related("authorships")
    collection.books.set([book.pk for book in books if criteria.admit(book)])


@transaction.atomic
def refill_all() -> None:
    """Refill every filtered collection, for books that changed without a signal."""
    for collection in Collection.objects.exclude(criteria={}):
        refill(collection)


@receiver(post_save, sender=Book)
def update_memberships(instance: Book, update_fields: frozenset[str] | None, **signal: Any) -> None:
    """Put a saved book in the filtered collections that it belongs to.

    It is a signal's receiver, since labels, undoing, imports and edits all change what filters
    read.
    """
    if update_fields is not None and update_fields.isdisjoint(_FILTERED_ON):
        return
    with transaction.atomic():
        lock_until_commit("filters", shared=True)
        if filtered := list(Collection.objects.exclude(criteria={})):
            book = Book.objects.prefetch_related("authorships").get(pk=instance.pk)
            admitted = [each for each in filtered if Criteria(**each.criteria).admit(book)]
            book.collections.remove(*(each for each in filtered if each not in admitted))
            book.collections.add(*admitted)


def _within(year: int | None, first: int | None, last: int | None) -> bool:
    if year is None:
        return first is None and last is None
    return (first is None or first <= year) and (last is None or year <= last)


def _holds(cell: str, wanted: str) -> bool:
    """A cell may list several values."""
    return plain(wanted) in map(plain, (cell, *cell.split(";")))


def _wrote(name: str, book: Book) -> bool:
    """By the whole name, or by its end, so that a surname is enough."""
    wanted = f" {name_key(name)}"
    return any(
        f" {key}".endswith(wanted)
        for author in book.authorships.all()
        for key in (author.key, plain_words(author.name.partition(",")[0]))
    )
