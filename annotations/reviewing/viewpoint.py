"""What one person brings to a book: their own labels, and where they work blind."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User

from analysis.document.spans import Span
from annotations.actions.recording import open_assignments
from annotations.compiled import compiled
from annotations.models import Assignment, Book, Label
from annotations.models.labels import LabelQuerySet


@dataclass(frozen=True)
class Viewpoint:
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
        """Each says whether it `is_hidden`."""
        return _own_speakers_in(self.book.pk, self.user.pk, *span)


def own_labels(book: Any, user: Any, kind: str) -> LabelQuerySet:
    return Label.objects.standing().filter(book=book, user=user, kind=kind)


@compiled
def _own_speakers_in(book: Any, user: Any, start: Any, end: Any) -> LabelQuerySet:
    own = own_labels(book, user, Label.Kind.SPEAKER)
    return own.overlapping(Span(start, end)).noting_blindness()
