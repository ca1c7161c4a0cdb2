"""Whom the narrator writes or speaks to from some place on."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from annotations.labelling.from_here_on import FromHereOn, FromHereOnKind
from annotations.labelling.recording import recording
from annotations.models import Book, Entity, Label, Narration


def set_recipient_from(
    book: Book, offset: int, recipient: Entity | str | None, *, user: User
) -> Label:
    """Say who is addressed from an offset to the next change, or with None that nobody is."""
    with recording(book, user) as recorder:
        return KIND.record(recorder, offset, recipient)


class RecipientFromLabel(FromHereOn):
    """Whom the narrator writes or speaks to, from an offset to the next change."""

    kind = serializers.ChoiceField(["recipient_from"])

    def record(self, **given: Any) -> Label:
        book = self.labelled_book
        return set_recipient_from(book, given["start_char"], self.meant, user=self.user)


class RecipientFromKind(FromHereOnKind):
    name = Label.Kind.RECIPIENT_FROM
    api_forms = (RecipientFromLabel,)
    tie_question = "The recipient from {} on"
    part, nobody = "recipient", "nobody"

    def in_force(self, narration: Narration) -> tuple[int | None, str]:
        return narration.recipient_id, narration.recipient_source


KIND = RecipientFromKind()
