"""Record what a person says about the characters."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User

from analysis.document.names import fold
from analysis.errors import UserError
from annotations.actions.recording import Recorder, recording
from annotations.labelling.names import add_character, clean_name
from annotations.models import Book, Edit, Entity, Gender, Label

_NAMED = 3  # characters of a bulk change whom its summary names: it must fit on a line


def label_gender(character: Entity, gender: str, *, user: User) -> Label:
    """Say how the text refers to a character."""
    with recording(character.book, user) as recorder:
        return record_gender(recorder, character, gender)


def label_genders(book: Book, characters: Sequence[Entity], gender: str, *, user: User) -> Edit:
    """The same for several, as one edit."""
    with recording(book, user) as recorder:
        characters = _each_once(recorder, characters)
        recorder.describe(f"Gender of {_in_brief(characters)}: {gender}")
        for character in characters:
            record_gender(recorder, character, gender)
        return recorder.edit


def record_gender(recorder: Recorder, character: Entity, gender: str) -> Label:
    check_gender(gender)
    character = recorder.character(character)
    recorder.describe(f"Gender of {character}: {gender}")
    return recorder.on_cast(Label.Kind.GENDER, character, value=gender)


def label_author_gender(book: Book, gender: str, *, user: User) -> Label:
    with recording(book, user, f"Gender of the author: {gender}") as recorder:
        check_gender(gender)
        return recorder.on_cast(Label.Kind.AUTHOR_GENDER, Label.THE_BOOK, value=gender)


def label_type(entity: Entity, kind: str, *, user: User) -> Label:
    """Say that a name is a person's, a place's or other thing's, or with NONE nothing's."""
    with recording(entity.book, user) as recorder:
        return record_type(recorder, entity, kind)


def label_types(book: Book, entities: Sequence[Entity], kind: str, *, user: User) -> Edit:
    """The same for several, as one edit."""
    with recording(book, user) as recorder:
        check_type(kind)
        entities = _each_once(recorder, entities)
        recorder.describe(f"Marked {_in_brief(entities)} as: {Entity.Type(kind).label}")
        for entity in entities:
            record_type(recorder, entity, kind)
        return recorder.edit


def record_type(recorder: Recorder, entity: Entity, kind: str) -> Label:
    check_type(kind)
    entity = recorder.character(entity)
    recorder.describe(f"Marked {entity} as: {Entity.Type(kind).label}")
    return recorder.on_cast(Label.Kind.TYPE, entity, value=kind)


def rename(character: Entity, name: str, *, user: User) -> Label:
    """The old name stays as an alias."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        name = _free_name(recorder.book, name, but=character)
        recorder.describe(f"Renamed {character} to {name}")
        return recorder.on_cast(Label.Kind.NAME, character, value=name)


def merge(character: Entity, into: Entity, *, user: User) -> Label:
    """Say that two characters are one, who keeps the name and the id of `into`."""
    with recording(character.book, user) as recorder:
        return record_merge(recorder, character, into)


def merge_all(characters: Sequence[Entity], into: Entity, *, user: User) -> Edit:
    """The same for several, as one edit. `into` may be among them."""
    with recording(into.book, user) as recorder:
        into = recorder.character(into)
        others = [one for one in _each_once(recorder, characters) if one != into]
        if not others:
            raise UserError("Choose at least two different characters to merge.")
        recorder.describe(f"Merged {_in_brief(others)} into {into}")
        for other in others:
            record_merge(recorder, other, into)
        return recorder.edit


def record_merge(recorder: Recorder, character: Entity, into: Entity, **fields: Any) -> Label:
    character, into = recorder.character(character), recorder.character(into)
    if character == into:
        raise UserError(f"Both are {into} already; choose two different characters.")
    recorder.describe(f"Merged {character} into {into}")
    return recorder.on_cast(
        Label.Kind.MERGE, character, value=into.name, value_entity=into, **fields
    )


def give_alias(character: Entity, alias: str, *, user: User) -> Label:
    """Say that the text means this character, and no other, by a name or a description."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        alias = _free_name(recorder.book, alias, but=character)
        recorder.describe(f"Gave {character} the alias {alias}")
        return _record_alias(recorder, character, alias)


def split_off(character: Entity, alias: str, *, user: User) -> Entity:
    """Say that one of a character's aliases means somebody else, who gets it as their name."""
    with recording(character.book, user) as recorder:
        character = recorder.character(character)
        if fold(alias) not in map(fold, character.aliases):
            raise UserError(f"{alias!r} is not an alias of {character}.")
        other = add_character(recorder.book, _free_name(recorder.book, alias))
        recorder.describe(f"Split {other} off {character}")
        # Naming both keeps each apart from the other in every rerun.
        _record_alias(recorder, other, other.name, entity=character)
    other.refresh_from_db()
    return other


def set_narrator(book: Book, character: Entity | None, *, user: User) -> Label:
    """Say who the narration's "I" is, or that it is nobody in the story."""
    with recording(book, user) as recorder:
        narrator = recorder.character(character) if character else None
        name = narrator.name if narrator else ""
        recorder.describe(f"The narrator is {name or 'nobody in the story'}")
        return recorder.on_cast(
            Label.Kind.NARRATOR, Label.THE_BOOK, value=name, value_entity=narrator
        )


def check_type(kind: str) -> None:
    if kind not in Entity.Type.values:
        raise UserError(f"A type is one of {', '.join(Entity.Type.values)}, not {kind!r}.")


def check_gender(gender: str) -> None:
    if gender not in Gender.values:
        raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {gender!r}.")


def _each_once(recorder: Recorder, characters: Sequence[Entity]) -> list[Entity]:
    """Somebody else may have merged two of them since they were chosen."""
    if not characters:
        raise UserError("Choose at least one character.")
    return list(dict.fromkeys(map(recorder.character, characters)))


def _in_brief(characters: Sequence[Entity]) -> str:
    names = ", ".join(character.name for character in characters[:_NAMED])
    return f"{names} and {len(characters) - _NAMED} more" if characters[_NAMED:] else names


def _record_alias(recorder: Recorder, character: Entity, alias: str, **fields: Entity) -> Label:
    return recorder.on_cast(
        Label.Kind.ALIAS,
        fold(alias),
        value=character.name,
        value_entity=character,
        details={"alias": alias},
        **fields,
    )


def _free_name(book: Book, name: str, *, but: Entity | None = None) -> str:
    name = clean_name(name)
    for other in book.entities.filter(is_listed=True).only("name"):
        if other != but and fold(other.name) == fold(name):
            raise UserError(f"Another character is called {other}; merge the two if they are one.")
    return name
