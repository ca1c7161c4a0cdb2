"""Work out again whatever some labels bear on, after they were added, undone or made public."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from analysis.document.spans import Span
from annotations.compiled import compiled_values
from annotations.labelling.authors import apply_author_gender
from annotations.labelling.cast import apply_cast
from annotations.labelling.mentions import apply_mentions
from annotations.labelling.speakers import apply_speakers
from annotations.labelling.structure import apply_structure
from annotations.labelling.turns import apply_turns
from annotations.models import Book, Label


def put_in_force(book: Book, labels: Sequence[Label], *, are_new: bool = False) -> None:
    """A new label on a stored turn and a listed character, the usual case, touches one row."""
    kinds = {label.kind for label in labels}
    names_newcomer = any(one.value_entity and not one.value_entity.is_listed for one in labels)
    cast_is_stale = not are_new or names_newcomer or not kinds.isdisjoint(Label.ON_THE_CAST)
    cast_is_stale = cast_is_stale or _contests_newcomer(book, labels)
    identities_changed = cast_is_stale and apply_cast(book)
    if identities_changed or Label.Kind.MENTION in kinds:
        apply_mentions(book)
    if Label.Kind.AUTHOR_GENDER in kinds:
        apply_author_gender(book)
    if Label.Kind.STRUCTURE in kinds:
        apply_structure(book)
    if Label.Kind.QUOTATION in kinds:
        apply_turns(book)
    if identities_changed or Label.Kind.QUOTATION in kinds:
        apply_speakers(book)
    elif spans := [label.span for label in labels if label.kind == Label.Kind.SPEAKER]:
        starts, ends = zip(*spans, strict=True)
        apply_speakers(book, Span(min(starts), max(ends)))


def _contests_newcomer(book: Book, labels: Sequence[Label]) -> bool:
    """Whether they may decide for or against somebody who is in the cast only by labels."""
    naming = [label for label in labels if label.kind in Label.NAMING]
    if not naming:
        return False
    starts, ends = zip(*(label.span for label in naming), strict=True)
    return bool(_newcomer_named(book.pk, min(starts), max(ends), naming[0].edit_id))


@compiled_values
def _newcomer_named(book: Any, start: Any, end: Any, but_edit: Any) -> QuerySet[Label, Any]:
    labels = Label.objects.filter(book=book, kind__in=Label.NAMING).overlapping(Span(start, end))
    naming = labels.filter(value_entity__is_found=False, value_entity__is_in_script=False)
    return naming.exclude(edit=but_edit).order_by().values_list("pk")[:1]
