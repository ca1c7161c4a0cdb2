"""Record what a person says about the characters."""

from django.contrib.auth.models import User

from analysis.document.names import fold
from analysis.errors import UserError
from annotations.character_names import add_character, unused_name
from annotations.labelling.recording import Recorder, recording
from annotations.models import Entity, Label


def give_alias(character: Entity, alias: str, *, user: User) -> Label:
    """Say that the text means this character, and no other, by a name or a description."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        alias = unused_name(recorder.book, alias, but=character)
        recorder.describe(f"Gave {character} the alias {alias}")
        return _record_alias(recorder, character, alias)


def split_off(character: Entity, alias: str, *, user: User) -> Entity:
    """Say that one of a character's aliases means somebody else, who gets it as their name."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        if fold(alias) not in map(fold, character.aliases):
            raise UserError(f"{alias!r} is not an alias of {character}.")
        other = add_character(recorder.book, unused_name(recorder.book, alias))
        recorder.describe(f"Split {other} off {character}")
        # Naming both keeps each apart from the other in every rerun.
        _record_alias(recorder, other, other.name, entity=character)
    other.refresh_from_db()
    return other


def _record_alias(recorder: Recorder, character: Entity, alias: str, **fields: Entity) -> Label:
    return recorder.on_cast(
        Label.Kind.ALIAS,
        fold(alias),
        value=character.name,
        value_entity=character,
        details={"alias": alias},
        **fields,
    )
