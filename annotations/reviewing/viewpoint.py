"""What one person brings to a book: their own labels, and where they work blind."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from analysis.spans import Span
from annotations.actions.recording import open_assignments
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
        return Label.objects.standing().filter(book=self.book, user=self.user, kind=kind)

    @cached_property
    def own_speakers(self) -> LabelQuerySet:
        return self.own(Label.Kind.SPEAKER)
