"""Whom or what a mention refers to."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.character_names import clean_name, find_character
from annotations.in_force.mentions import apply_mentions
from annotations.labelling.api_forms import WHO, IdOrName, OnSpan
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, recording
from annotations.models import Book, Entity, Label, Mention


def label_mention(
    book: Book, span: Span, *, user: User, kind: str = "", entity: Entity | str | None = None
) -> Label:
    """Say whom the mention at just this span means; or with no entity, what `kind` of thing.

    A new name adds an entity of that `kind`, or else a person.
    """
    with recording(book, user) as recorder:
        check_span(book, span)
        mention = _mention_at(book, span)
        meant = _meant(recorder, entity, kind) if entity else None
        kind = meant.type if meant else kind
        if kind not in Entity.MENTION_TYPES:
            raise UserError(f"A type is one of {', '.join(Entity.MENTION_TYPES)}, not {kind!r}.")
        recorder.describe(
            f"{quote_briefly(mention.text)} means {meant or 'a ' + Entity.Type(kind).label}"
        )
        return recorder.on_span(
            Label.Kind.MENTION,
            span,
            value=meant.name if meant else kind,
            value_entity=meant,
            details={"type": kind, "form": mention.form},
        )


class MentionLabel(OnSpan):
    """Whom the mention at just this span means, or else what type of thing."""

    kind = serializers.ChoiceField(["mention"])
    value = IdOrName(required=False, help_text=f"{WHO} Or a new name.")
    type = serializers.ChoiceField(Entity.MENTION_TYPES, required=False)

    def record(self, **given: Any) -> Label:
        if ("value" in given) == ("type" in given):
            raise UserError("Give a mention either a value or a type.")
        value, kind = given.get("value"), given.get("type", "")
        entity = self.who(value) if isinstance(value, int) else value
        book = self.labelled_book
        return label_mention(book, self.span, user=self.user, kind=kind, entity=entity)


class MentionKind(LabelKind):
    name = Label.Kind.MENTION
    is_judgement = True
    has_span = True
    names_character = True
    nests = True
    api_forms = (MentionLabel,)
    tie_question = "What “{}” means"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        span, form = target.span(said), said.details.get("form")
        if form not in Mention.Form.values:
            form = _mention_at(target.book, span).form
        is_type = "value" not in said.identities and said.value in Entity.MENTION_TYPES
        meant = None if is_type else target.named(said)
        kind = said.details.get("type", meant.type) if meant else said.value
        if kind not in Entity.MENTION_TYPES:
            raise UserError(f"A mention's type is one of {', '.join(Entity.MENTION_TYPES)}.")
        return [self.new(span, details={"type": kind, "form": form}, **said.naming(meant))]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_mentions(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        start, end = label.span
        mention = current.book.mentions.filter(start_char=start, end_char=end).first()
        said = current.after_merges(label.value_entity_id) or label.value
        return mention is not None and (mention.entity_id or mention.type) == said

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        start, end = label.span
        mention = current.book.mentions.filter(start_char=start, end_char=end).first()
        if mention is None:
            return f"{current.quote(label)} is not a mention."
        meant = mention.entity or f"a {Entity.Type(mention.type).label}"
        return f"{current.quote(label)} means {meant}{current.guess_note(mention.source)}."

    def subject_in_words(self, label: Label, book: Book) -> str:
        return " ".join(book.text[slice(*label.span)].split())

    def value_in_words(self, label: Label) -> str:
        return str(label.value_entity or Entity.Type(label.value).label)


KIND = MentionKind()


def _meant(recorder: Recorder, entity: Entity | str, kind: str) -> Entity:
    is_new = isinstance(entity, str) and find_character(recorder.book, clean_name(entity)) is None
    meant = recorder.character(entity)
    if is_new and kind in Entity.MENTION_TYPES:
        # A label on its type would be public, and would give away a name given blind.
        meant.type = meant.model_type = kind
        meant.save(update_fields=("type", "model_type"))
    return meant


def _mention_at(book: Book, span: Span) -> Mention:
    if mention := book.mentions.filter(start_char=span.start, end_char=span.end).first():
        return mention
    raise UserError(f"There is no mention from {span.start} to {span.end}.")
