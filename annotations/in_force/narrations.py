"""Derive who narrates each stretch of a book, and to whom."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from annotations.bulk import Changes
from annotations.in_force.precedence import Decision, Merges, follow, labels_in_force
from annotations.models import Book, Entity, Label, Narration, Source

# The columns of a row, but for its place.
_Values = dict[str, Any]
_PREDICTED = ("model_narrator_id", "model_recipient_id", "tale_start")
_DERIVED = (
    *("narrator_id", "source", "recipient_id", "recipient_source"),
    *("section_narrator_id", "section_source"),
)


def labels_by_offset(book: Book, kind: str, merges: Merges) -> dict[int, Label]:
    """Return the labels in force of a kind that holds from an offset on."""
    return {label.span.start: label for label in labels_in_force(book, kind, merges)}


def narration_at(book: Book, offset: int) -> Narration | None:
    """Return the narration that holds an offset."""
    return book.narrations.filter(start_char__lte=offset, end_char__gt=offset).first()


def main_narrators(book: Book) -> list[Entity]:
    """Return those who narrate outside tales, from the one who narrates most."""
    lengths: Counter[int | None] = Counter()
    for narration in book.narrations.all():
        lengths[narration.section_narrator_id] += narration.end_char - narration.start_char
    narrators = book.entities.filter(is_narrator=True, is_listed=True).order_by("pk")
    return sorted(narrators, key=lambda one: -lengths[one.pk])


def work_starts(book: Book) -> set[int]:
    """Return the offset of each work after the first, at which every label from before ends."""
    rows = book.sections.filter(start_char__lt=book.body_end).values_list("work", "start_char")
    starts = [next(run)[1] for _, run in groupby(rows, lambda row: row[0])]
    return {start for start in starts[1:] if start > book.body_start}


def apply_narrations(book: Book, predicted: Sequence[Narration] | None = None) -> None:
    """Bring the narrations up to date with the labels and the cast, and mark who narrates.

    `predicted` are unsaved rows that replace the stored prediction.
    """
    stored = list(book.narrations.all())
    by_id = book.entities.defer("aliases", "model_aliases", "anchor_names").in_bulk()
    merges = {pk: one.merged_into_id for pk, one in by_id.items() if one.merged_into_id}
    changes = dict(_changes(book, stored if predicted is None else predicted, by_id, merges))
    ids = {row.start_char: row.pk for row in stored}
    rows = [
        Narration(pk=ids.get(start), book=book, start_char=start, end_char=end, **changes[start])
        for start, end in zip(changes, [*list(changes)[1:], book.body_end], strict=False)
    ]
    if list(map(_content, rows)) != list(map(_content, stored)):
        book.narrations.all().delete()
        Narration.objects.bulk_create(rows)

    found = {follow(merges, pk) for pk, entity in by_id.items() if entity.model_is_narrator}
    narrators = {
        row.section_narrator_id
        for row in rows
        if not row.is_tale and (row.section_source != Source.MODEL or row.narrator_id in found)
    }
    marks = Changes(Entity)
    for pk, entity in by_id.items():
        marks.set(entity, is_narrator=pk in narrators)
    marks.save()


def _changes(
    book: Book, predicted: Sequence[Narration], entities: Mapping[int, Entity], merges: Merges
) -> Iterator[tuple[int, _Values]]:
    """Yield each narration's start and values.

    A label holds until the next of its kind, the next predicted change, or the next work. A tale
    only interrupts it, and has its own teller.
    """
    whole = next(iter(labels_in_force(book, Label.Kind.NARRATOR, merges)), None)
    narrators = labels_by_offset(book, Label.Kind.NARRATOR_FROM, merges)
    recipients = labels_by_offset(book, Label.Kind.RECIPIENT_FROM, merges)
    if not (predicted or whole or narrators or recipients):
        return
    by_start = {
        max(one.start_char, book.body_start): one
        for one in predicted
        if one.start_char < book.body_end
    }
    works, tellers = work_starts(book), _labelled_tellers(book, predicted)
    cuts = {book.body_start, *works, *narrators, *recipients}

    def person(label: Label | None, prediction: int | None) -> tuple[int | None, str]:
        """A prediction may name somebody who was in the cast only by a label since undone."""
        entity = entities.get(follow(merges, label.value_entity_id if label else prediction) or 0)
        is_person = entity and entity.is_listed and entity.type == Entity.Type.PER
        return entity.pk if entity and is_person else None, Decision(label).source

    prediction = frame = Narration()
    narrator = recipient = recipient_of_tale = waiting = None
    last: _Values = {}
    for start in sorted({*by_start, *cuts}):
        before, prediction = prediction, by_start.get(start, prediction)
        if prediction.tale_start != before.tale_start:
            recipient_of_tale = None
        if not prediction.is_tale:
            if start in works or prediction.model_narrator_id != frame.model_narrator_id:
                narrator = recipient = None
            elif prediction.model_recipient_id != frame.model_recipient_id:
                recipient = None
            frame, recipient = prediction, recipients.get(start, recipient)
            narrator, waiting = (None if start in works else waiting) or narrator, None
        else:
            recipient_of_tale = recipients.get(start, recipient_of_tale)
            # A label that is older than the tale round it takes effect where that ends.
            waiting = narrators.get(start, waiting)
        narrator = narrators.get(start, narrator)

        told = person(
            None if prediction.is_tale else narrator or whole, prediction.model_narrator_id
        )
        if prediction.tale_start in tellers:
            teller, source = tellers[prediction.tale_start]
            told = person(None, teller)[0], source
        to = person(
            recipient_of_tale if prediction.is_tale else recipient, prediction.model_recipient_id
        )
        of_section = person(whole, None) if whole and not narrator else told
        values = {column: getattr(prediction, column) for column in _PREDICTED}
        values |= dict(zip(_DERIVED, (*told, *to, *of_section), strict=True))
        if start in cuts or values != last:
            yield start, (last := values)


def _labelled_tellers(
    book: Book, predicted: Sequence[Narration]
) -> dict[int | None, tuple[int | None, str]]:
    """The speaker and the source of each tale that has a label, by its `tale_start`."""
    tales = book.quotations.filter(
        start_char__in=[one.tale_start for one in predicted if one.is_tale]
    )
    rows = tales.exclude(turn__source=Source.MODEL).values_list(
        "start_char", "turn__speaker", "turn__source"
    )
    return {start: (speaker, source) for start, speaker, source in rows}


def _content(row: Narration) -> list[Any]:
    return [*row.span, *(getattr(row, column) for column in (*_PREDICTED, *_DERIVED))]
