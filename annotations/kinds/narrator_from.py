"""Who narrates from some place on."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span
from annotations.in_force.narrations import narration_at
from annotations.kinds.narrator import NOBODY
from annotations.kinds.speaker import SpeakerKind, record_speaker
from annotations.labelling.from_here_on import FromHereOn, FromHereOnKind, anchor
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Answer, Book, Entity, Label, Narration


def set_narrator_from(
    book: Book, offset: int, narrator: Entity | str | None, *, user: User
) -> Label:
    """Say who narrates from an offset to the next change, with None for nobody in the story.

    A tale or an embedded letter is narrated by its speaker, so inside one this labels that speaker.
    """
    with recording(book, user) as recorder:
        if tale := _tale_at(book, offset):
            teller = Answer.UNKNOWABLE if narrator is None else narrator
            return record_speaker(recorder, tale, teller, must_exist=True)
        return KIND.record(recorder, offset, narrator)


class NarratorFromLabel(FromHereOn):
    """Who narrates from an offset to the next change. Inside a tale, it labels the speaker."""

    kind = serializers.ChoiceField(["narrator_from"])

    def record(self, **given: Any) -> Label:
        book = self.labelled_book
        return set_narrator_from(book, given["start_char"], self.meant, user=self.user)


class NarratorFromKind(FromHereOnKind):
    name = Label.Kind.NARRATOR_FROM
    api_forms = (NarratorFromLabel,)
    tie_question = "The narrator from {} on"
    part, nobody = "narrator", NOBODY

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        """In a tale, a row labels the speaker, unless it is an exported label with its time."""
        if not said.created and (tale := _tale_at(target.book, target.span(said).start)):
            teller = replace(said, span=tale, stretches=(), value=said.value or Answer.UNKNOWABLE)
            return SpeakerKind().draft(teller, target)
        return super().draft(said, target)

    def in_force(self, narration: Narration) -> tuple[int | None, str]:
        return narration.narrator_id, narration.source


KIND = NarratorFromKind()


def _tale_at(book: Book, offset: int) -> Span | None:
    """The first character of the tale or the letter that is being told at this offset."""
    narration = narration_at(book, anchor(book, offset).start)
    start = narration.tale_start if narration else None
    return None if start is None else Span(start, start + 1)
