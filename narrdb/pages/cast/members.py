"""The entities of a book, as the cast's pages show them."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotations.models import Book, Entity, Label, Mention, Quotation
from annotations.models.team import IS_BLIND
from narrdb.pages.counts import count_of


def listed(book: Book) -> QuerySet[Entity]:
    return book.entities.filter(is_listed=True)


def with_counts(entities: QuerySet[Entity]) -> QuerySet[Entity]:
    """Those who speak most come first."""
    counted = entities.annotate(
        mention_count=count_of(Mention.objects.all(), "entity"),
        quotation_count=count_of(Quotation.objects.all(), "turn__speaker"),
    )
    return counted.order_by("-quotation_count", "-mention_count", "name")


def with_blind_genders(
    book: Book, entities: Sequence[Entity], user: User
) -> list[tuple[Entity, str | None]]:
    """Each with the gender that this user gave them blind, which is not in force yet."""
    own = Label.objects.standing().filter(IS_BLIND, book=book, user=user, kind=Label.Kind.GENDER)
    rows = own.values_list("entity", "entity__merged_into", "value")
    genders = {merged_into or entity: gender for entity, merged_into, gender in rows}
    return [(entity, genders.get(entity.pk)) for entity in entities]
