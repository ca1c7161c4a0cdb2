"""Add one person's labels, and put them in force in the same transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User

from analysis.errors import UserError
from analysis.spans import Span
from annotations.actions.changing import changing, require
from annotations.labelling.cast import apply_cast
from annotations.labelling.mentions import apply_mentions
from annotations.labelling.names import find_or_add_character
from annotations.labelling.speakers import apply_speakers
from annotations.models import Book, Entity, Label, Source
from annotations.models.labels import LabelQuerySet


class Recorder:
    def __init__(self, book: Book, user: User) -> None:
        self.book, self.user = book, user
        self.role = Source.CURATOR if user.has_perm("annotations.curate") else Source.ANNOTATOR
        self._spans: list[Span] = []
        self._cast_changed = False

    @property
    def standing(self) -> LabelQuerySet:
        """This person's own."""
        return Label.objects.standing().filter(book=self.book, user=self.user)

    def character(self, meant: Entity | str) -> Entity:
        """The character as they are now, following merges. A new name adds one."""
        if isinstance(meant, str):
            return find_or_add_character(self.book, meant)
        found = Entity.objects.filter(book=self.book, pk=meant.pk).first()
        if found is None:
            raise UserError(f"{meant} is not in the cast of {self.book}; choose again.")
        return found.merged_into or found

    def on_span(self, kind: str, stretches: list[Span], **fields: Any) -> Label:
        start, end = stretches[0].start, stretches[-1].end
        earlier = self.standing.filter(kind=kind, start_char__lt=end, end_char__gt=start).last()
        place = {"start_char": start, "end_char": end, "stretches": list(map(list, stretches))}
        return self.add(kind, supersedes=earlier, **place, **fields)

    def on_cast(self, kind: str, subject: Entity | str, **fields: Any) -> Label:
        """A label about an entity, or about something else that `subject` names."""
        if isinstance(subject, Entity):
            fields["entity"], subject = subject, str(subject.pk)
        earlier = self.standing.filter(kind=kind, subject=subject).last()
        return self.add(kind, supersedes=earlier, subject=subject, **fields)

    def withdraw(self, label: Label) -> Label:
        return self.add(label.kind, supersedes=label, withdraws=True, **label.statement)

    def add(self, kind: str, **fields: Any) -> Label:
        label = Label.objects.create(
            book=self.book, user=self.user, role=self.role, kind=kind, **fields
        )
        if label.start_char is not None:
            self._spans.append(label.span)
        names_newcomer = label.value_entity is not None and not label.value_entity.is_listed
        self._cast_changed |= kind in Label.ON_THE_CAST or names_newcomer or label.withdraws
        return label

    def put_in_force(self) -> None:
        if self._cast_changed and apply_cast(self.book):
            apply_mentions(self.book)
            apply_speakers(self.book)
        elif self._spans:
            starts, ends = zip(*self._spans, strict=True)
            apply_speakers(self.book, Span(min(starts), max(ends)))
        self._spans, self._cast_changed = [], False


@contextmanager
def recording(book: Book, user: User) -> Iterator[Recorder]:
    """All the labels added inside are stored and in force afterwards, or none is."""
    require(user, "add_label")
    with changing(book):
        recorder = Recorder(book, user)
        yield recorder
        recorder.put_in_force()
