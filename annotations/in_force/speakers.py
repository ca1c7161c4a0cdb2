"""Derive the speakers in force."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from analysis.document.spans import Span, overlapping
from annotations.bulk import Changes
from annotations.compiled import compiled, compiled_values
from annotations.in_force.precedence import Decision, Merges, decide, follow
from annotations.lookups import turns_in
from annotations.models import Book, Entity, Label, Source, Turn
from annotations.models.labels import LabelQuerySet


def by_turn(labels: Iterable[Label], spans: Sequence[Span]) -> dict[int, list[Label]]:
    """Group speaker labels by the index of their turn, among spans in reading order.

    Where a labelled turn has been split, the label goes with its first remaining stretch.
    """
    found = defaultdict(list)
    for label in labels:
        touched = (index for stretch in label.speech for index in overlapping(spans, stretch))
        if (first := next(touched, None)) is not None:
            found[first].append(label)
    return dict(found)


def by_turn_in_run(
    book: Book, labels_in: Callable[[Span], list[Label]], spans: Sequence[Span]
) -> dict[int, list[Label]]:
    """Like `by_turn` for some consecutive turns, less the labels that an earlier turn holds."""
    if not spans:
        return {}
    start = spans[0].start
    near = labels_in(Span(start, spans[-1].end))
    earlier: list[Span] = []
    if (reach := min((label.span.start for label in near), default=start)) < start:
        rows = book.turns.filter(end_char__gt=reach, end_char__lte=start)
        earlier = [Span(*row) for row in rows.values_list("start_char", "end_char")]
    found = by_turn(near, [*earlier, *spans])
    return {at - len(earlier): votes for at, votes in found.items() if at >= len(earlier)}


def speaker_decisions(book: Book, spans: Sequence[Span], merges: Merges) -> dict[int, Decision]:
    """Return the decision on each labelled one of these consecutive turns, by its index."""
    found = by_turn_in_run(book, lambda span: _counted_in(book.pk, *span), spans)
    return {index: decide(votes, merges) for index, votes in found.items()}


def apply_speakers(book: Book, within: Span | None = None) -> None:
    """Bring the speakers in force up to date, in the whole book or in one part of it."""
    turns = turns_in(book, within) if within else list(book.turns.defer("runners_up"))
    entities = _merged_or_things(book.pk)
    merges = {pk: into for pk, into, _ in entities if into}
    things = {pk for pk, _, kind in entities if kind != Entity.Type.PER}
    decisions = speaker_decisions(book, [turn.span for turn in turns], merges)

    def person(guess: int | None) -> int | None:
        entity = follow(merges, guess)
        return None if entity in things else entity

    changes = Changes(Turn)
    for index, turn in enumerate(turns):
        decision = decisions.get(index, Decision())
        label = decision.label
        given = label.value_entity_id if label else turn.script_speaker_id
        speaker = follow(merges, given) if label or given else person(turn.model_speaker_id)
        addressee = person(turn.model_addressee_id)
        changes.set(
            turn,
            speaker_id=speaker,
            answer=label.value if label and not speaker else "",
            addressee_id=None if addressee == speaker else addressee,
            source=Source.SCRIPT if given and not label else decision.source,
            disputed=decision.disputed,
            is_labelled=index in decisions,
        )
    changes.save()


@compiled
def _counted_in(book: Any, start: Any, end: Any) -> LabelQuerySet:
    labels = Label.objects.counted().filter(book=book, kind=Label.Kind.SPEAKER)
    return labels.overlapping(Span(start, end))


@compiled_values
def _merged_or_things(book: Any) -> QuerySet[Entity, Any]:
    unusual = Entity.objects.filter(book=book).exclude(type=Entity.Type.PER, merged_into=None)
    return unusual.values_list("pk", "merged_into", "type")
