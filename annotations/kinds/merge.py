from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.labelling.kind import name_briefly
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Edit, Entity, Label


def record_merge(recorder: Recorder, character: Entity, into: Entity, **fields: Any) -> Label:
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
    """The same for several, as one edit. `into` may be among them."""
    with recording(into.book, user) as recorder:
        into = recorder.character(into)
        others = [one for one in distinct_characters(recorder, characters) if one != into]
        if not others:
            raise UserError("Choose at least two different characters to merge.")
        recorder.describe(f"Merged {name_briefly(others)} into {into}")
        for other in others:
            record_merge(recorder, other, into)
        return recorder.edit
