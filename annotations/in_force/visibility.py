"""What one person may know of a book while blind assignments hide some of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.character_names import MOST_SUGGESTIONS, clean_name, find_character, search_names
from annotations.compiled import compiled
from annotations.lookups import present_entities
from annotations.models import Assignment, Book, Entity, Label
from annotations.models.labels import LabelQuerySet
from annotations.models.team import IS_BLIND


def known_entities(book: Book, user: User) -> QuerySet[Entity]:
    """Return the listed entities, and those named by labels that are the user's to see."""
    labels = book.labels.filter(IS_BLIND | Q(user=user)).visible_to(user)
    named = labels.standing().values("value_entity")
    return book.entities.filter(Q(is_listed=True) | Q(pk__in=named, merged_into=None))


def known_character(book: Book, meant: int | str, user: User) -> Entity:
    """Return the character with this id, name or alias, if the user may know of them."""
    if isinstance(meant, str):
        found = find_character(book, clean_name(meant))
    else:
        found = present_entities(book, [meant]).get(meant) if 0 < meant < 2**63 else None
    # A rerun may drop one of the model's own finds, who is no secret, while a page offers their id.
    was_found = found and isinstance(meant, int) and found.anchor_names
    if found and (found.is_listed or was_found or known_entities(book, user).contains(found)):
        return found
    similar = search_names(meant, known_entities(book, user)) if isinstance(meant, str) else []
    advice = f" Did you mean {' or '.join(map(str, similar[:MOST_SUGGESTIONS]))}?" * bool(similar)
    raise UserError(f"The cast of {book} has no character {meant!r}.{advice}")


def with_blind_genders(
    book: Book, entities: Sequence[Entity], user: User
) -> list[tuple[Entity, str | None]]:
    """Pair each entity with the gender that this user gave them blind, if any."""
    own = Label.objects.standing().filter(IS_BLIND, book=book, user=user, kind=Label.Kind.GENDER)
    rows = own.values_list("entity", "entity__merged_into", "value")
    genders = {merged_into or entity: gender for entity, merged_into, gender in rows}
    return [(entity, genders.get(entity.pk)) for entity in entities]


@dataclass(frozen=True)
class AnnotatorView:
    """One person's own labels on a book, and the places where they work blind."""

    book: Book
    user: User

    @cached_property
    def blind(self) -> list[Assignment]:
        """Where this person is to judge without knowing what others said."""
        return [one for one in open_assignments(self.book, self.user) if one.hides]

    def is_blind_at(self, span: Span) -> bool:
        return any(one.span.overlap(span) for one in self.blind)

    def own(self, kind: str) -> LabelQuerySet:
        return own_labels(self.book, self.user, kind)

    def own_speakers_in(self, span: Span) -> list[Label]:
        """Return this person's speaker labels on the span, each with `is_hidden`."""
        return _own_speakers_in(self.book.pk, self.user.pk, *span)


def own_labels(book: Any, user: Any, kind: str) -> LabelQuerySet:
    """Return the user's standing labels of one kind, blind or not."""
    return Label.objects.standing().filter(book=book, user=user, kind=kind)


def open_assignments(book: Book, user: User) -> list[Assignment]:
    """Return the user's open assignments, blind ones first, as they decide an overlap."""
    return _open_assignments(book.pk, user.pk)


def covering_assignment(assignments: list[Assignment], span: Span | None) -> Assignment | None:
    """Return the assignment under which a judgement on the span, or a character, is made."""
    return next((one for one in assignments if span is None or one.span.overlap(span)), None)


@compiled
def _own_speakers_in(book: Any, user: Any, start: Any, end: Any) -> LabelQuerySet:
    own = own_labels(book, user, Label.Kind.SPEAKER)
    return own.overlapping(Span(start, end)).noting_blindness()


@compiled
def _open_assignments(book: Any, user: Any) -> QuerySet[Assignment]:
    assignments = Assignment.objects.filter(book=book, annotators=user, closed__isnull=True)
    return assignments.order_by("-is_blind", "pk")
