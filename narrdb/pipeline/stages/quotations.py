"""Store the detected turns together with those that people have labelled."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from analysis.encoder.base import Floats, unit
from analysis.quotations.pinning import with_pinned
from analysis.quotations.turns import Turn as Speech
from analysis.spans import Span
from annotations.labelling.speakers import apply_speakers
from annotations.models import Book, Label, Quotation, Turn, TurnVector
from annotations.rows import Changes
from narrdb.pipeline.arrays import load_arrays
from narrdb.pipeline.models import encoder
from narrdb.pipeline.stage import OutdatedError, Progress, Stage

_ROWS_AT_ONCE = 500  # about 3 MB of SQL


@dataclass(frozen=True)
class Found:
    detected: list[Speech]
    turns: list[Speech]
    vectors: list[Floats]


class QuotationsStage(Stage[Found]):
    name = "quotations"
    version = 1
    after = ("encode",)
    # A speaker label pins a turn that is already stored, so it makes nothing here stale.
    label_kinds = (Label.Kind.QUOTATION,)

    def compute(self, book: Book, progress: Progress) -> Found:
        evidence = load_arrays(book, "speech")
        spans = [Span(*span) for span in evidence["spans"].tolist()]
        numbered = zip(evidence["turns"].tolist(), spans, strict=True)
        detected = [
            Speech(tuple(span for _, span in group))
            for _, group in groupby(numbered, key=lambda pair: pair[0])
        ]
        turns = with_pinned(detected, _labelled_turns(book))
        sums = dict(zip(spans, evidence["sums"].astype(np.float32), strict=True))
        return Found(detected, turns, [_vector(book, turn, sums) for turn in turns])

    def store(self, book: Book, result: Found) -> None:
        if with_pinned(result.detected, _labelled_turns(book)) != result.turns:
            raise OutdatedError
        turns = _store_turns(book, result.turns)
        TurnVector.objects.filter(turn__book=book).delete()
        TurnVector.objects.bulk_create(
            (
                TurnVector(turn=turn, embedding=vector)
                for turn, vector in zip(turns, result.vectors, strict=True)
            ),
            batch_size=_ROWS_AT_ONCE,
        )
        apply_speakers(book)


def _labelled_turns(book: Book) -> list[Speech]:
    """The turns inside the body that labels are anchored to, oldest label first."""
    labels = Label.objects.standing().filter(
        book=book,
        kind__in=(Label.Kind.SPEAKER, Label.Kind.QUOTATION),
        start_char__gte=book.body_start,
        end_char__lte=book.body_end,
    )
    return [
        Speech(tuple(Span(*stretch) for stretch in stretches))
        for stretches in labels.values_list("stretches", flat=True)
    ]


def _vector(book: Book, turn: Speech, sums: dict[Span, Floats]) -> Floats:
    """Pooled from the book's encoder pass, unless a person marked the speech since."""
    if all(stretch in sums for stretch in turn.stretches):
        pooled = np.sum([sums[stretch] for stretch in turn.stretches], axis=0)
        if pooled.any():
            return unit(pooled)
    words = " ".join(book.text[start:end] for start, end in turn.stretches)
    vector: Floats = encoder().embed([words])[0]
    return vector


def _store_turns(book: Book, speeches: list[Speech]) -> list[Turn]:
    """Make the rows match, keeping the id of every turn and quotation whose span is unchanged."""
    old_turns = {turn.span: turn for turn in book.turns.all()}
    turns = []
    moved = Changes(Turn)
    for position, speech in enumerate(speeches):
        start, end = speech.span
        if turn := old_turns.pop(speech.span, None):
            moved.set(turn, position=position)
        turns.append(turn or Turn(book=book, position=position, start_char=start, end_char=end))
    moved.save()
    Turn.objects.bulk_create([turn for turn in turns if turn.pk is None])

    old_quotations = {quotation.span: quotation for quotation in book.quotations.defer("text")}
    added = []
    regrouped = Changes(Quotation)
    for turn, speech in zip(turns, speeches, strict=True):
        for start, end in speech.stretches:
            if quotation := old_quotations.pop(Span(start, end), None):
                regrouped.set(quotation, turn_id=turn.pk)
            else:
                text = book.text[start:end]
                added.append(
                    Quotation(book=book, turn=turn, start_char=start, end_char=end, text=text)
                )
    regrouped.save()
    Quotation.objects.filter(pk__in=[row.pk for row in old_quotations.values()]).delete()
    Turn.objects.filter(pk__in=[row.pk for row in old_turns.values()]).delete()
    Quotation.objects.bulk_create(added, batch_size=_ROWS_AT_ONCE)
    return turns
