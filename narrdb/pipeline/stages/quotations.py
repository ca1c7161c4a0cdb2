"""Store the detected turns together with those that people have marked, each with its vector.

A turn is embedded apart from the book. In the book's own pass its tokens attend to the narration
around them, so "she said" or a play's cue would show in the vector of the speech.
"""

from django.db.models import QuerySet

from analysis.encoder.base import CHUNKS_AT_ONCE, Floats
from analysis.quotations.turns import Turn as Speech
from analysis.spans import Span
from annotations.labelling.speakers import apply_speakers
from annotations.labelling.turns import apply_turns, turns_in_force
from annotations.models import Book, Label, TurnVector
from narrdb.pipeline.models import encoder
from narrdb.pipeline.stage import OutdatedError, Progress, Stage
from narrdb.pipeline.vectors import add_passages, read_vectors

_LONGEST_TEXT = 100_000  # characters of a turn that are searched: a tsvector holds 1 MB
_QUICK_CHARACTERS = 30_000  # of speech: one core embeds them in a second or two
_TURNS_AT_ONCE = 4 * CHUNKS_AT_ONCE  # between two reports of progress

# Turns with the same key share a vector: their stored text, and their span if that text is cut.
Key = tuple[str, Span | None]
Vectors = dict[Key, Floats]


class QuotationsStage(Stage[Vectors]):
    name = "quotations"
    version = 2
    after = ("encode",)
    # A speaker label pins a turn that is already stored, so it makes nothing here stale.
    label_kinds = (Label.Kind.QUOTATION,)

    def is_slow(self, book: Book) -> bool:
        return sum(map(len, self._to_embed(book).values())) > _QUICK_CHARACTERS

    def compute(self, book: Book, progress: Progress) -> Vectors:
        """The vectors of the turns whose words have none yet."""
        words = self._to_embed(book)
        # The reference encoder pads each batch to its longest text.
        keys = sorted(words, key=lambda key: len(words[key]))
        vectors: Vectors = {}
        for first in range(0, len(keys), _TURNS_AT_ONCE):
            batch = keys[first : first + _TURNS_AT_ONCE]
            embedded = encoder(book.language).embed([words[key] for key in batch])
            vectors.update(zip(batch, embedded, strict=True))
            progress(len(vectors) / len(keys))
        return vectors

    def store(self, book: Book, result: Vectors) -> None:
        current = self._current(book)
        vectors = dict(zip(_keys(current), read_vectors(current), strict=True)) | result
        turns = apply_turns(book)
        keys = {pk: _key(_words(book, turn), turn.span) for pk, turn in turns.items()}
        if not vectors.keys() >= set(keys.values()):
            raise OutdatedError
        # Deleting vectors wears the HNSW index, so an unchanged turn keeps its row.
        kept = {
            pk
            for pk, text, start, end, progress in current.values_list(
                "turn", "text", "start_char", "end_char", "progress"
            )
            if pk in turns
            and (text, Span(start, end)) == (keys[pk][0], turns[pk].span)
            and progress == book.body.share_at(turns[pk].span)
        }
        TurnVector.objects.filter(book=book).exclude(turn__in=kept).delete()
        added = (
            (pk, turns[pk].span, key[0], vectors[key]) for pk, key in keys.items() if pk not in kept
        )
        add_passages(TurnVector, book, added)
        apply_speakers(book)

    def _current(self, book: Book) -> QuerySet[TurnVector]:
        """The stored vectors, unless another version of this stage made them."""
        stored = TurnVector.objects.filter(book=book).order_by("pk")
        is_current = book.runs.filter(stage=self.name, inputs__version=self.version).exists()
        return stored if is_current else stored.none()

    def _to_embed(self, book: Book) -> dict[Key, str]:
        """The distinct words of the turns in force that have no current vector."""
        known = set(_keys(self._current(book)))
        spoken = ((_words(book, turn), turn.span) for turn in turns_in_force(book))
        return {key: words for words, span in spoken if (key := _key(words, span)) not in known}


def _words(book: Book, turn: Speech) -> str:
    return " ".join(book.text[start:end] for start, end in turn.stretches)


def _key(words: str, span: Span) -> Key:
    return words[:_LONGEST_TEXT], span if len(words) >= _LONGEST_TEXT else None


def _keys(stored: QuerySet[TurnVector]) -> list[Key]:
    rows = stored.values_list("text", "start_char", "end_char")
    return [_key(text, Span(start, end)) for text, start, end in rows]
