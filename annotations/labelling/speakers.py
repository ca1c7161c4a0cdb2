"""Derive the speakers in force."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.spans import Span, overlapping
from annotations.labelling.verdicts import Merges, Verdict, decide, follow
from annotations.models import Book, Entity, Label, Turn
from annotations.rows import Changes


def stored_merges(book: Book) -> Merges:
    merged = Entity.objects.filter(book=book, merged_into__isnull=False)
    return dict(merged.values_list("pk", "merged_into"))


def speaker_verdicts(book: Book, spans: Sequence[Span], merges: Merges) -> dict[int, Verdict]:
    """The verdict on each labelled one of these consecutive turns, by its index."""
    if not spans:
        return {}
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
    return {index: decide(votes, merges) for index, votes in by_turn.items()}


def apply_speakers(book: Book, within: Span | None = None) -> None:
    """Bring the speakers in force up to date, in the whole book or in one part of it."""
    rows = Turn.objects.filter(book=book).defer("runners_up")
    if within:
        rows = rows.filter(start_char__lt=within.end, end_char__gt=within.start)
    turns = list(rows)
    merges = stored_merges(book)
    verdicts = speaker_verdicts(book, [turn.span for turn in turns], merges)
    changes = Changes(Turn)
    for index, turn in enumerate(turns):
        verdict = verdicts.get(index, Verdict())
        chosen = verdict.label.value_entity_id if verdict.label else turn.model_speaker_id
        speaker, addressee = follow(merges, chosen), follow(merges, turn.model_addressee_id)
        changes.set(
            turn,
            speaker_id=speaker,
            addressee_id=None if addressee == speaker else addressee,
            source=verdict.source,
            disputed=verdict.disputed,
            review_rank=None if index in verdicts else turn.review_rank,
        )
    changes.save()
