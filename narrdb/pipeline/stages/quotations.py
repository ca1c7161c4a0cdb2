"""Store the detected turns together with those that people have marked, each with its vector."""

import numpy as np

from analysis.encoder.base import Floats, unit
from analysis.quotations.turns import Turn as Speech
from analysis.spans import Span
from annotations.arrays import load_arrays
from annotations.labelling.speakers import apply_speakers
from annotations.labelling.turns import apply_turns, turns_in_force
from annotations.models import Book, Label, TurnVector
from narrdb.pipeline.models import encoder
from narrdb.pipeline.stage import OutdatedError, Progress, Stage

_ROWS_AT_ONCE = 500  # about 3 MB of SQL

Vectors = dict[Speech, Floats]


class QuotationsStage(Stage[Vectors]):
    name = "quotations"
    version = 1
    after = ("encode",)
    # A speaker label pins a turn that is already stored, so it makes nothing here stale.
    label_kinds = (Label.Kind.QUOTATION,)

    def compute(self, book: Book, progress: Progress) -> Vectors:
        speech = load_arrays(book, "speech")
        spans = [Span(*span) for span in speech["spans"].tolist()]
        sums = dict(zip(spans, speech["sums"].astype(np.float32), strict=True))
        return {turn: _vector(book, turn, sums) for turn in turns_in_force(book)}

    def store(self, book: Book, result: Vectors) -> None:
        turns = apply_turns(book)
        if not result.keys() >= set(turns.values()):
            raise OutdatedError
        TurnVector.objects.filter(turn__book=book).delete()
        TurnVector.objects.bulk_create(
            (TurnVector(turn_id=pk, embedding=result[speech]) for pk, speech in turns.items()),
            batch_size=_ROWS_AT_ONCE,
        )
        apply_speakers(book)


def _vector(book: Book, turn: Speech, sums: dict[Span, Floats]) -> Floats:
    """Pooled from the book's encoder pass, unless a person marked the speech since."""
    if all(stretch in sums for stretch in turn.stretches):
        pooled = np.sum([sums[stretch] for stretch in turn.stretches], axis=0)
        if pooled.any():
            return unit(pooled)
    words = " ".join(book.text[start:end] for start, end in turn.stretches)
    vector: Floats = encoder().embed([words])[0]
    return vector
