from collections.abc import Sequence

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.labelling.kind import name_briefly
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Book, Edit, Entity, Gender, Label


def check_gender(gender: str) -> None:
    if gender not in Gender.values:
        raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {gender!r}.")


def record_gender(recorder: Recorder, character: Entity, gender: str) -> Label:
    check_gender(gender)
    character = recorder.character(character)
    recorder.describe(f"Gender of {character}: {gender}")
    return recorder.on_cast(Label.Kind.GENDER, character, value=gender)


def label_gender(character: Entity, gender: str, *, user: User) -> Label:
    """Say how the text refers to a character."""
    with recording(character.book, user) as recorder:
        return record_gender(recorder, character, gender)


def label_genders(book: Book, characters: Sequence[Entity], gender: str, *, user: User) -> Edit:
    """The same for several, as one edit."""
    with recording(book, user) as recorder:
        characters = distinct_characters(recorder, characters)
        recorder.describe(f"Gender of {name_briefly(characters)}: {gender}")
        for character in characters:
            record_gender(recorder, character, gender)
        return recorder.edit
