"""A character's name."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from annotations.character_names import clean_name, unused_name
from annotations.labelling.api_forms import OnCharacter, Text
from annotations.labelling.kind import CastKind, CurrentValues
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Entity, Label


def rename(character: Entity, name: str, *, user: User) -> Label:
    """Give a character another name. The old one stays as an alias."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        name = unused_name(recorder.book, name, but=character)
        recorder.describe(f"Renamed {character} to {name}")
        return recorder.on_cast(Label.Kind.NAME, character, value=name)


class NameLabel(OnCharacter):
    """Rename a character."""

    kind = serializers.ChoiceField(["name"])
    value = Text()

    def record(self, **given: Any) -> Label:
        return rename(self.subject, given["value"], user=self.user)


class NameKind(CastKind):
    name = Label.Kind.NAME
    is_judgement = False
    api_forms = (NameLabel,)
    tie_question = "The name of {}"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        name = clean_name(said.value)
        return [self.new(target.characters.call(target.subject(said), name), value=name)]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return current.subject(label).name == label.value

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        return self.describe_merged(label, current) or f"The name is {current.subject(label)}."


KIND = NameKind()
