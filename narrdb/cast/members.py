"""The entities of a book, as the cast's pages show them."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotations.models import Book, Entity, Mention, Quotation, Source, Turn
from narrdb.web.counts import count_of


def listed(book: Book) -> QuerySet[Entity]:
    return book.entities.filter(is_listed=True)


def with_counts(entities: QuerySet[Entity]) -> QuerySet[Entity]:
    """Those who speak most come first."""
    counted = entities.annotate(
        mention_count=count_of(Mention.objects.all(), "entity"),
        quotation_count=count_of(Quotation.objects.all(), "turn__speaker"),
    )
    return counted.order_by("-quotation_count", "-mention_count", "name")


def stranded_turns(entities: Sequence[Entity], kind: str) -> int:
    """How many turns would keep a speaker who is no person, if these were given that type."""
    given = Turn.objects.filter(speaker__in=entities).exclude(source=Source.MODEL)
    return 0 if kind == Entity.Type.PER else given.count()
