"""A character's gender, as the text refers to them."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.character_names import find_character
from annotations.labelling.api_forms import OnCharacter
from annotations.labelling.kind import CastKind, CurrentValues, name_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, distinct_characters, recording
from annotations.models import Book, Edit, Entity, Gender, Label
from annotations.sheets.cells import read_gender
from annotations.sheets.reader import Row


def check_gender(gender: str) -> None:
    if gender not in Gender.values:
        raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {gender!r}.")


def record_gender(recorder: Recorder, character: Entity, gender: str) -> Label:
    """Like `label_gender`, inside an edit that is being recorded."""
    check_gender(gender)
    character = recorder.character(character)
    recorder.describe(f"Gender of {character}: {gender}")
    return recorder.on_cast(Label.Kind.GENDER, character, value=gender)


def label_gender(character: Entity, gender: str, *, user: User) -> Label:
    """Say how the text refers to a character."""
    with recording(character.book, user) as recorder:
        return record_gender(recorder, character, gender)


def label_genders(book: Book, characters: Sequence[Entity], gender: str, *, user: User) -> Edit:
    """Like `label_gender`, for several characters in one edit."""
    with recording(book, user) as recorder:
        characters = distinct_characters(recorder, characters)
        recorder.describe(f"Gender of {name_briefly(characters)}: {gender}")
        for character in characters:
            record_gender(recorder, character, gender)
        return recorder.edit


class GenderLabel(OnCharacter):
    """How the text refers to a character."""

    kind = serializers.ChoiceField(["gender"])
    value = serializers.ChoiceField(Gender.values)

    def record(self, **given: Any) -> Label:
        return label_gender(self.subject, given["value"], user=self.user)


class GenderKind(CastKind):
    name = Label.Kind.GENDER
    is_judgement = True
    import_round = 2  # it may be that of whoever the same file says is speaking
    api_forms = (GenderLabel,)
    tie_question = None

    def row_has_span(self, row: Row) -> bool:
        """A row that names no character is about whoever is mentioned or speaks at its span."""
        return not row["character"]

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        character = target.subject(said) if said.character else _at(target.span(said), target)
        return [self.new(character, value=read_gender(said.value))]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return current.cast.gender(current.after_merges(label.entity_id) or 0)[0] == label.value

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        entity = current.subject(label)
        heir = current.entities[entity.merged_into_id or entity.pk]
        return f"The gender of {heir} is {heir.gender}{current.model_note(heir.gender_source)}."


KIND = GenderKind()


def _at(span: Span, target: ImportTarget) -> Entity:
    book = target.book
    found = _mentioned(book, span) or find_character(book, book.words_in(span))
    if not found and (turn := target.turns.at(span)):
        found = book.turns.get(start_char=turn.span.start, end_char=turn.span.end).speaker
    if not found:
        raise UserError(
            "Nobody is mentioned or speaks at that span; name them in a column `character`."
        )
    return found


def _mentioned(book: Book, span: Span) -> Entity | None:
    """A name somewhere inside a long span does not count: it must make up most of it."""
    mentions = book.mentions.filter(
        start_char__lt=span.end, end_char__gt=span.start, entity__type=Entity.Type.PER
    )
    best = max(
        mentions,
        key=lambda mention: (span.overlap(mention.span), mention.start_char - mention.end_char),
        default=None,
    )
    if best and 2 * span.overlap(best.span) > span.end - span.start:
        return best.entity
    return None
