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
from narrdb.pipeline.vectors import add_passages

_LONGEST_TEXT = 100_000  # characters of a turn that are searched: a tsvector holds 1 MB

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
        fresh = {
            pk: (_words(book, speech), book.body.share_at(speech.span))
            for pk, speech in turns.items()
        }
        # Deleting vectors wears the HNSW index, so an unchanged turn keeps its own.
        stored = TurnVector.objects.filter(book=book)
        kept = {
            pk
            for pk, text, progress in stored.values_list("turn", "text", "progress")
            if fresh.get(pk) == (text, progress)
        }
        stored.exclude(turn__in=kept).delete()
        added = (
            (pk, speech.span, fresh[pk][0], result[speech])
            for pk, speech in turns.items()
            if pk not in kept
        )
        add_passages(TurnVector, book, added)
        apply_speakers(book)


def _words(book: Book, turn: Speech) -> str:
    return " ".join(book.text[start:end] for start, end in turn.stretches)[:_LONGEST_TEXT]


def _vector(book: Book, turn: Speech, sums: dict[Span, Floats]) -> Floats:
    """Pooled from the book's encoder pass, unless a person marked the speech since."""
    if all(stretch in sums for stretch in turn.stretches):
        pooled = np.sum([sums[stretch] for stretch in turn.stretches], axis=0)
        if pooled.any():
            return unit(pooled)
    vector: Floats = encoder(book.language).embed([_words(book, turn)])[0]
    return vector
