"""Derive each mention's type, and whom it refers to."""

from django.db import connection

from analysis.document.evidence import Evidence
from analysis.document.spans import Span
from analysis.mentions.corrections import with_corrections
from annotations.arrays import load_evidence
from annotations.bulk import Changes
from annotations.in_force.precedence import (
    Merges,
    follow,
    labels_in_force,
    stored_merges,
)
from annotations.models import Book, Entity, Label, Mention, Source

# A mention of somebody takes their type, and follows them through a merge.
_FROM_THE_MODEL = """
UPDATE annotations_mention AS mention SET entity_id = fresh.entity_id, type = fresh.type
FROM (
    SELECT mention.id, target.id AS entity_id, coalesce(target.type, mention.model_type) AS type
    FROM annotations_mention AS mention
    LEFT JOIN annotations_entity AS prediction ON prediction.id = mention.model_entity_id
    LEFT JOIN annotations_entity AS target
        ON target.id = coalesce(prediction.merged_into_id, prediction.id) AND target.type <> 'NONE'
    WHERE mention.book_id = %s AND mention.source = 'model'
) AS fresh
WHERE mention.id = fresh.id
    AND (mention.entity_id, mention.type) IS DISTINCT FROM (fresh.entity_id, fresh.type)
"""


def mention_labels(book: Book, merges: Merges) -> dict[Span, Label]:
    """Return the label in force on each labelled mention of the body."""
    return {label.span: label for label in labels_in_force(book, Label.Kind.MENTION, merges)}


def labelled_evidence(book: Book) -> Evidence:
    """Return the book's evidence, with the mentions that people added, removed and retyped."""
    return with_corrections(load_evidence(book), mention_corrections(book))


def mention_corrections(book: Book) -> dict[Span, tuple[str, str] | None]:
    """Return the type and the form that labels give each span, or None where it is no mention."""
    merges, types = stored_merges(book), dict(book.entities.values_list("pk", "type"))
    corrections: dict[Span, tuple[str, str] | None] = {}
    for span, label in mention_labels(book, merges).items():
        _, kind = _meaning(label, merges, types)
        corrections[span] = None if kind == Entity.Type.NONE else (kind, label.details["form"])
    return corrections


def apply_mentions(book: Book) -> None:
    """Bring every mention's type and entity up to date with the labels and the cast."""
    merges = stored_merges(book)
    labels = mention_labels(book, merges)
    types = dict(book.entities.values_list("pk", "type")) if labels else {}
    kept = []
    changes = Changes(Mention)
    starts = {span.start for span in labels}
    rows = Mention.with_removed.filter(book=book)
    stored = {mention.span: mention for mention in rows.filter(start_char__in=starts)}
    for span, label in labels.items():
        mention = stored.get(span) or _add_mention(book, label)
        entity, kind = _meaning(label, merges, types)
        changes.set(mention, entity_id=entity, type=kind, source=label.role)
        kept.append(mention.pk)
    changes.save()
    unlabelled = rows.exclude(source=Source.MODEL).exclude(pk__in=kept)
    unlabelled.filter(confidence__isnull=True).delete()
    unlabelled.update(source=Source.MODEL)
    with connection.cursor() as cursor:
        cursor.execute(_FROM_THE_MODEL, [book.pk])


def _meaning(label: Label, merges: Merges, types: dict[int, str]) -> tuple[int | None, str]:
    """The id of whom the label means, if they are anything, and the mention's type."""
    entity = follow(merges, label.value_entity_id)
    # A label that came after `types` was read makes the stage run again.
    if entity and types.get(entity, Entity.Type.NONE) != Entity.Type.NONE:
        return entity, types[entity]
    return None, label.details["type"]


def _add_mention(book: Book, label: Label) -> Mention:
    """A labelled span stays a mention even if the tagger drops it."""
    start, end = label.span
    return book.mentions.create(
        start_char=start,
        end_char=end,
        text=book.words_in(label.span),
        form=label.details["form"],
        model_type=label.details["type"],
        type=label.details["type"],
    )
