"""Derive the values in force from the predictions and the labels.

Both writers come here while they hold the book's lock: an action after adding a label, and a
stage after replacing its predictions. The columns written here can always be derived again.
"""

from collections import defaultdict
from collections.abc import Sequence

from analysis.spans import Span, overlapping
from annotations.labelling.verdicts import Verdict, decide
from annotations.models import Book, Entity, Label, Turn
from annotations.rows import Changes


def most_overlapped(spans: Sequence[Span], target: Span) -> int | None:
    """The index of the sorted, disjoint span that shares most text with `target`, if any does."""
    return max(overlapping(spans, target), key=lambda i: spans[i].overlap(target), default=None)


def speaker_verdicts(book: Book, turns: Sequence[Turn]) -> dict[int, Verdict]:
    """The verdict on each labelled one of these consecutive turns, by its index."""
    if not turns:
        return {}
    spans = [turn.span for turn in turns]
    labels = Label.objects.standing().filter(
        book=book,
        kind=Label.Kind.SPEAKER,
        start_char__lt=spans[-1].end,
        end_char__gt=spans[0].start,
    )
    by_turn = defaultdict(list)
    for label in labels:
        for index in overlapping(spans, label.span):
            by_turn[index].append(label)
    return {index: decide(votes) for index, votes in by_turn.items()}


def gender_verdicts(book: Book) -> dict[int | None, Verdict]:
    """The verdict on each character whose gender is labelled, by id."""
    by_entity = defaultdict(list)
    for label in Label.objects.standing().filter(book=book, kind=Label.Kind.GENDER):
        by_entity[label.entity_id].append(label)
    return {entity: decide(votes) for entity, votes in by_entity.items()}


def apply_speakers(book: Book, within: Span | None = None) -> None:
    """Bring the speakers in force up to date, in the whole book or in one part of it."""
    rows = Turn.objects.filter(book=book)
    if within:
        rows = rows.filter(start_char__lt=within.end, end_char__gt=within.start)
    turns = list(rows)
    verdicts = speaker_verdicts(book, turns)
    changes = Changes(Turn)
    for index, turn in enumerate(turns):
        verdict = verdicts.get(index, Verdict())
        changes.set(
            turn,
            speaker_id=verdict.label.value_entity_id if verdict.label else turn.model_speaker_id,
            source=verdict.source,
            disputed=verdict.disputed,
            review_rank=None if index in verdicts else turn.review_rank,
        )
    changes.save()


def apply_genders(book: Book) -> None:
    verdicts = gender_verdicts(book)
    changes = Changes(Entity)
    for entity in Entity.objects.filter(book=book):
        verdict = verdicts.get(entity.pk, Verdict())
        changes.set(
            entity,
            gender=verdict.label.value if verdict.label else entity.model_gender,
            gender_source=verdict.source,
            gender_disputed=verdict.disputed,
        )
    changes.save()
