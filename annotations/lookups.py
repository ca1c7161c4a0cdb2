"""Find books and collections by name, and the few turns and entities that a label is about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet, Subquery
from django.db.models.functions import Coalesce

from analysis.document.spans import Span
from analysis.document.turns import Turn as Speech
from analysis.errors import UserError
from annotations.compiled import compiled, each
from annotations.models import Book, Collection, Entity, Quotation, Turn


def find_book(slug: str) -> Book:
    """Return the book with this slug, or raise `UserError`."""
    if book := Book.objects.filter(slug=slug).first():
        return book
    raise UserError(f"No book has the slug {slug!r}; `narrdb export books` lists them.")


def find_collection(name: str) -> Collection:
    """Return the collection of this name, or raise `UserError`."""
    if collection := Collection.objects.filter(name=name).first():
        return collection
    raise UserError(f"No collection is called {name!r}.")


def turns_in(book: Book, span: Span) -> list[Turn]:
    """Return the turns that share text with the span, in reading order."""
    return _turns_in(book.pk, *span)


def quotations_of(turns: Iterable[Turn]) -> dict[int, list[Quotation]]:
    """Return the turns' quotations in reading order, by the turn's id."""
    found = defaultdict(list)
    for quotation in _quotations([turn.pk for turn in turns]):
        found[quotation.turn_id].append(quotation)
    return found


def present_entities(book: Book, ids: Sequence[int]) -> dict[int, Entity]:
    """Map each of these ids that is the book's to its entity, or the one it is merged into."""
    found = {entity.pk: entity for entity in _entities(book.pk, ids)}
    for entity in found.values():
        entity.book = book
    heirs = [entity.merged_into_id for entity in found.values() if entity.merged_into_id]
    merged = present_entities(book, heirs) if heirs else {}
    return {pk: merged.get(entity.merged_into_id or 0, entity) for pk, entity in found.items()}


def speech_at(book: Book, span: Span) -> tuple[Turn | None, list[Quotation]]:
    """Return the turn whose speech the span overlaps most, and its quotations."""
    turns = turns_in(book, span)
    speech = quotations_of(turns)
    turn = max(
        turns, key=lambda turn: sum(span.overlap(one.span) for one in speech[turn.pk]), default=None
    )
    return turn, speech[turn.pk] if turn else []


def group_turns(rows: Sequence[Sequence[int]]) -> dict[int, Speech]:
    """Return each turn's stretches by its number, from ordered rows of turn, start and end."""
    return {
        turn: Speech(tuple(Span(start, end) for _, start, end in stretches))
        for turn, stretches in groupby(rows, key=itemgetter(0))
    }


@compiled
def _turns_in(book: Any, start: Any, end: Any) -> QuerySet[Turn]:
    turns = Turn.objects.filter(book=book)
    # Turns never overlap, so the index need not be read from the book's first.
    before = turns.filter(start_char__lte=start).order_by("-start_char").values("start_char")
    first = Coalesce(Subquery(before[:1]), 0, output_field=Turn._meta.get_field("start_char"))
    found = turns.filter(start_char__gte=first, start_char__lt=end, end_char__gt=start)
    return found.order_by("start_char")


@compiled
def _quotations(turns: Any) -> QuerySet[Quotation]:
    return Quotation.objects.filter(turn__in=each(turns)).order_by("start_char")


@compiled
def _entities(book: Any, ids: Any) -> QuerySet[Entity]:
    return Entity.objects.filter(book=book, pk__in=each(ids))
