"""That two characters are one."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.errors import UserError
from annotations.in_force.precedence import Merges
from annotations.labelling.api_forms import WHO, IdOrName, OnCharacter
from annotations.labelling.kind import CastKind, CurrentValues, name_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Edit, Entity, Label


def record_merge(recorder: Recorder, character: Entity, into: Entity, **fields: Any) -> Label:
    """Like `merge`, inside an edit that is being recorded."""
    character, into = recorder.character(character), recorder.character(into)
    if character == into:
        raise UserError(f"Both are {into} already; choose two different characters.")
    recorder.describe(f"Merged {character} into {into}")
    return recorder.on_cast(
        Label.Kind.MERGE, character, value=into.name, value_entity=into, **fields
    )


def merge(character: Entity, into: Entity, *, user: User) -> Label:
    """Say that two characters are one, who keeps the name and the id of `into`."""
    with recording(character.book, user) as recorder:
        return record_merge(recorder, character, into)


def merge_all(characters: Sequence[Entity], into: Entity, *, user: User) -> Edit:
    """Like `merge`, for several characters in one edit. `into` may be among them."""
    with recording(into.book, user) as recorder:
        into = recorder.character(into)
        others = [one for one in distinct_characters(recorder, characters) if one != into]
        if not others:
            raise UserError("Choose at least two different characters to merge.")
        recorder.describe(f"Merged {name_briefly(others)} into {into}")
        for other in others:
            record_merge(recorder, other, into)
        return recorder.edit


class MergeLabel(OnCharacter):
    """Merge a character into another."""

    kind = serializers.ChoiceField(["merge"])
    value = IdOrName(help_text=f"The one who remains. {WHO}")

    def record(self, **given: Any) -> Label:
        return merge(self.subject, self.who(given["value"]), user=self.user)


class MergeKind(CastKind):
    name = Label.Kind.MERGE
    is_judgement = False
    api_forms = (MergeLabel,)
    tie_question = "Whom to merge {} into"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        character = target.subject(said)
        into = target.identified(said, "value") or target.characters.existing(said.value)
        if character == into:
            return []
        details = {"by_cast": True} if said.details.get("by_cast") else {}
        return [self.new(character, details=details, **said.naming(into))]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return current.after_merges(label.entity_id) == current.after_merges(label.value_entity_id)

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        return (
            self.describe_merged(label, current) or f"{current.subject(label)} is separate again."
        )

    def is_tied(self, votes: Sequence[Label], merges: Merges) -> bool:
        """These votes decide the merges, so they are counted without any."""
        return super().is_tied(votes, {})


KIND = MergeKind()
