"""Whether a name is a person's, a place's or something else's."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.errors import UserError
from annotations.labelling.api_forms import OnCharacter
from annotations.labelling.kind import CastKind, CurrentValues, name_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Book, Edit, Entity, Label


def check_type(kind: str) -> None:
    if kind not in Entity.Type.values:
        raise UserError(f"A type is one of {', '.join(Entity.Type.values)}, not {kind!r}.")


def record_type(recorder: Recorder, entity: Entity, kind: str) -> Label:
    """Like `label_type`, inside an edit that is being recorded."""
    check_type(kind)
    entity = recorder.character(entity)
    recorder.describe(f"Marked {entity} as: {Entity.Type(kind).label}")
    return recorder.on_cast(Label.Kind.TYPE, entity, value=kind)


def label_type(entity: Entity, kind: str, *, user: User) -> Label:
    """Say that a name is a person's, a place's or other thing's, or with NONE nothing's."""
    with recording(entity.book, user) as recorder:
        return record_type(recorder, entity, kind)


def label_types(book: Book, entities: Sequence[Entity], kind: str, *, user: User) -> Edit:
    """Like `label_type`, for several entities in one edit."""
    with recording(book, user) as recorder:
        check_type(kind)
        entities = distinct_characters(recorder, entities)
        recorder.describe(f"Marked {name_briefly(entities)} as: {Entity.Type(kind).label}")
        for entity in entities:
            record_type(recorder, entity, kind)
        return recorder.edit


class TypeLabel(OnCharacter):
    """Mark a name as a person's, a place's or other thing's, or with NONE as nothing's."""

    kind = serializers.ChoiceField(["type"])
    value = serializers.ChoiceField(Entity.Type.values)

    def record(self, **given: Any) -> Label:
        return label_type(self.subject, given["value"], user=self.user)


class TypeKind(CastKind):
    name = Label.Kind.TYPE
    is_judgement = False
    api_forms = (TypeLabel,)
    tie_question = "The type of {}"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        if said.value.upper() not in Entity.Type.values:
            check_type(said.value[:40])
        return [self.new(target.subject(said), value=said.value.upper())]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return current.subject(label).type == label.value

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        entity = current.subject(label)
        marked = f"{entity} is marked as: {entity.get_type_display()}."
        return self.describe_merged(label, current) or marked

    def value_in_words(self, label: Label) -> str:
        return str(Entity.Type(label.value).label)


KIND = TypeKind()
