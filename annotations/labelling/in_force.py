"""Work out again whatever some labels bear on, after they were added, undone or made public."""

from collections.abc import Sequence

from analysis.spans import Span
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
