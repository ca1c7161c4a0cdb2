"""Who narrates the whole book, but for the stretches that `narrator_from` labels."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from annotations.in_force.narrations import main_narrators
from annotations.labelling.api_forms import WHO, IdOrName, NewLabel
from annotations.labelling.kind import CastKind, CurrentValues, name_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Book, Entity, Label, Source

NOBODY = "nobody in the story"


def set_narrator(book: Book, character: Entity | None, *, user: User) -> Label:
    """Say who narrates the whole book, or that it is nobody in the story."""
    with recording(book, user) as recorder:
        narrator = recorder.character(character) if character else None
        name = narrator.name if narrator else ""
        recorder.describe(f"The narrator is {name or NOBODY}")
        return recorder.on_cast(
            Label.Kind.NARRATOR, Label.THE_BOOK, value=name, value_entity=narrator
        )


class NarratorLabel(NewLabel):
    """Who narrates the whole book, wherever no `narrator_from` label says otherwise."""

    kind = serializers.ChoiceField(["narrator"])
    value = IdOrName(allow_null=True, help_text=f"{WHO} Null for nobody in the story.")

    def record(self, **given: Any) -> Label:
        narrator = None if given["value"] is None else self.who(given["value"])
        return set_narrator(self.labelled_book, narrator, user=self.user)


class NarratorKind(CastKind):
    name = Label.Kind.NARRATOR
    is_judgement = False
    api_forms = (NarratorLabel,)
    tie_question = "The narrator"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        return [self.new(Label.THE_BOOK, **said.naming(target.named(said) if said.value else None))]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        named = current.after_merges(label.value_entity_id)
        return current.cast.narrator is not None and current.cast.narrator_id == named

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        narrators = main_narrators(current.book)
        note = "" if current.cast.narrator else current.model_note(Source.MODEL)
        subject = "narrators are" if len(narrators) > 1 else "narrator is"
        return f"The {subject} {name_briefly(narrators) or NOBODY}{note}."

    def value_in_words(self, label: Label) -> str:
        return super().value_in_words(label) or NOBODY


KIND = NarratorKind()
