"""Which words are a mention, and whom or what it refers to."""

import re
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span, trim
from analysis.errors import UserError
from analysis.languages import profile
from analysis.mentions.corrections import form_of
from annotations.character_names import clean_name, find_character
from annotations.in_force.mentions import apply_mentions
from annotations.labelling.api_forms import WHO, IdOrName, OnSpan
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, recording
from annotations.models import Book, Entity, Label, Mention
from annotations.models.fields import NAME_LENGTH

REMOVED = Entity.Type.NONE.value
TYPES = {
    **{kind: f"a {Entity.Type(kind).label}" for kind in Entity.MENTION_TYPES},
    REMOVED: "no mention",
}
_WORD_CHARACTER = re.compile(r"[^\W_]")


def label_mention(
    book: Book, span: Span, *, user: User, kind: str = "", entity: Entity | str | None = None
) -> Label:
    """Say whom the mention at just this span means; or with no entity, what `kind` of thing.

    A new name adds an entity of that `kind`, or else a person. Words that were no mention
    become one, and the kind NONE removes one.
    """
    with recording(book, user) as recorder:
        check_span(book, span)
        span = trim(book.text, span)
        form = _form_at(book, span)
        meant = _meant(recorder, entity, kind) if entity else None
        kind = meant.type if meant else kind
        _check_type(kind, meant)
        words = quote_briefly(book.text[slice(*span)])
        if kind == REMOVED:
            own = recorder.standing.filter(kind=Label.Kind.MENTION, start_char=span.start)
            if not _row_at(book, span) and not own.exists():
                raise UserError(f"There is no mention from {span.start} to {span.end}.")
            recorder.describe(f"Removed the mention {words}")
        recorder.describe(f"{words} means {meant or TYPES[kind]}")
        return recorder.on_span(
            Label.Kind.MENTION,
            span,
            value=meant.name if meant else kind,
            value_entity=meant,
            details={"type": kind, "form": form},
        )


class MentionLabel(OnSpan):
    """Whom the words at just this span mean, or else what type of thing. NONE removes a mention."""

    kind = serializers.ChoiceField(["mention"])
    value = IdOrName(required=False, help_text=f"{WHO} Or a new name.")
    type = serializers.ChoiceField(list(TYPES), required=False)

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
            form = _form_at(target.book, span)
        is_type = "value" not in said.identities and said.value in TYPES
        meant = None if is_type else target.named(said)
        kind = said.details.get("type", meant.type) if meant else said.value
        _check_type(kind, meant)
        return [self.new(span, details={"type": kind, "form": form}, **said.naming(meant))]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_mentions(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        mention = _row_at(current.book, label.span)
        said = current.after_merges(label.value_entity_id) or label.value
        return mention is not None and (mention.entity_id or mention.type) == said

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        mention = _row_at(current.book, label.span)
        if mention is None or mention.type == REMOVED:
            return f"{current.quote(label)} is not a mention."
        meant = mention.entity or TYPES[mention.type]
        return f"{current.quote(label)} means {meant}{current.model_note(mention.source)}."

    def subject_in_words(self, label: Label, book: Book) -> str:
        return " ".join(book.text[slice(*label.span)].split())

    def value_in_words(self, label: Label) -> str:
        return str(label.value_entity or TYPES[label.value].removeprefix("a "))


KIND = MentionKind()


def _meant(recorder: Recorder, entity: Entity | str, kind: str) -> Entity:
    is_new = isinstance(entity, str) and find_character(recorder.book, clean_name(entity)) is None
    meant = recorder.character(entity)
    if is_new and kind in Entity.MENTION_TYPES:
        # A label on its type would be public, and would give away a name given blind.
        meant.type = meant.model_type = kind
        meant.save(update_fields=("type", "model_type"))
    return meant


def _check_type(kind: object, meant: Entity | None) -> None:
    allowed = Entity.MENTION_TYPES if meant else tuple(TYPES)
    if kind not in allowed:
        raise UserError(f"A type is one of {', '.join(allowed)}, not {str(kind)[:40]!r}.")


def _row_at(book: Book, span: Span) -> Mention | None:
    return Mention.with_removed.filter(book=book, start_char=span.start, end_char=span.end).first()


def _form_at(book: Book, span: Span) -> str:
    """The form of the mention at just this span, or of the one that its words can become."""
    start, end = span
    missing = f"There is no mention from {start} to {end}, and a new one"
    near = book.mentions.filter(start_char__lt=end, end_char__gt=start)
    for other in near:
        if other.span == span:
            return other.form
    for other in near:
        if not span.covers(other.span) and not other.span.covers(span):
            raise UserError(
                f"{missing} would cross {quote_briefly(other.text)}; remove that first."
            )
    if removed := _row_at(book, span):
        return removed.form
    outside, inside = (
        [bool(at >= 0 and _WORD_CHARACTER.match(book.text, at)) for at in ends]
        for ends in ((start - 1, end), (start, end - 1))
    )
    if (
        not inside[0]
        or outside[0]
        or (inside[1] and outside[1])
        or not 0 < end - start <= NAME_LENGTH
    ):
        raise UserError(f"{missing} must be whole words, of at most {NAME_LENGTH} characters.")
    if not book.body.covers(span) or not book.has_models:
        raise UserError(f"{missing} must be in the body of a book whose language has models.")
    return form_of(book.text[start:end], profile(book.language).grammar)
