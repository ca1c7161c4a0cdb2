from collections.abc import Sequence

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.labelling.kind import name_briefly
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Book, Edit, Entity, Label


def check_type(kind: str) -> None:
    if kind not in Entity.Type.values:
        raise UserError(f"A type is one of {', '.join(Entity.Type.values)}, not {kind!r}.")


def record_type(recorder: Recorder, entity: Entity, kind: str) -> Label:
    check_type(kind)
    entity = recorder.character(entity)
    recorder.describe(f"Marked {entity} as: {Entity.Type(kind).label}")
    return recorder.on_cast(Label.Kind.TYPE, entity, value=kind)


def label_type(entity: Entity, kind: str, *, user: User) -> Label:
    """Say that a name is a person's, a place's or other thing's, or with NONE nothing's."""
    with recording(entity.book, user) as recorder:
        return record_type(recorder, entity, kind)


def label_types(book: Book, entities: Sequence[Entity], kind: str, *, user: User) -> Edit:
    """The same for several, as one edit."""
    with recording(book, user) as recorder:
        check_type(kind)
        entities = distinct_characters(recorder, entities)
        recorder.describe(f"Marked {name_briefly(entities)} as: {Entity.Type(kind).label}")
        for entity in entities:
            record_type(recorder, entity, kind)
        return recorder.edit
