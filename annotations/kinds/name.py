from django.contrib.auth.models import User

from annotations.character_names import unused_name
from annotations.labelling.recording import recording
from annotations.models import Entity, Label


def rename(character: Entity, name: str, *, user: User) -> Label:
    """The old name stays as an alias."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        name = unused_name(recorder.book, name, but=character)
        recorder.describe(f"Renamed {character} to {name}")
        return recorder.on_cast(Label.Kind.NAME, character, value=name)
