from django.contrib.auth.models import User

from annotations.labelling.recording import recording
from annotations.models import Book, Entity, Label


def set_narrator(book: Book, character: Entity | None, *, user: User) -> Label:
    """Say who the narration's "I" is, or that it is nobody in the story."""
    with recording(book, user) as recorder:
        narrator = recorder.character(character) if character else None
        name = narrator.name if narrator else ""
        recorder.describe(f"The narrator is {name or 'nobody in the story'}")
        return recorder.on_cast(
            Label.Kind.NARRATOR, Label.THE_BOOK, value=name, value_entity=narrator
        )
