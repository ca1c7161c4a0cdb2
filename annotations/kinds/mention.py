from django.contrib.auth.models import User

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.character_names import clean_name, find_character
from annotations.labelling.kind import check_span, quote_briefly
from annotations.labelling.recording import Recorder, recording
from annotations.models import Book, Entity, Label


def _meant(recorder: Recorder, entity: Entity | str, kind: str) -> Entity:
    is_new = isinstance(entity, str) and find_character(recorder.book, clean_name(entity)) is None
    meant = recorder.character(entity)
    if is_new and kind in Entity.MENTION_TYPES:
        # A label on its type would be public, and would give away a name given blind.
        meant.type = meant.model_type = kind
        meant.save(update_fields=("type", "model_type"))
    return meant


def label_mention(
    book: Book, span: Span, *, user: User, kind: str = "", entity: Entity | str | None = None
) -> Label:
    """Say whom the mention at just this span means; or with no entity, what `kind` of thing.

    A new name adds an entity of that `kind`, or else a person.
    """
    with recording(book, user) as recorder:
        check_span(book, span)
        mention = book.mentions.filter(start_char=span.start, end_char=span.end).first()
        if mention is None:
            raise UserError(f"There is no mention from {span.start} to {span.end}.")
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
