"""Store the detected turns together with those that people have marked, each with its vector.

A turn is embedded apart from the book. In the book's own pass its tokens attend to the narration
around them, so "she said" or a play's cue would show in the vector of the speech, and in its
contextual emotion scores.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from analysis.document.turns import Turn as Speech
from analysis.emotion.speech import SentenceRatings, read_speech
from annotations.arrays import SPEECH_MOODS, load_arrays, save_arrays
from annotations.in_force.speakers import apply_speakers
from annotations.in_force.turns import apply_turns, turns_in_force
from annotations.models import Book, Label, TurnVector
from narrdb.pipeline.models import chosen_model, digests, head_encoder, weights
from narrdb.pipeline.stage import OutdatedError, Progress, Stage
from narrdb.pipeline.vectors import add_passages, embed_each, read_vectors

_LONGEST_TEXT = 100_000  # characters of a turn that are searched: a tsvector holds 1 MB
_QUICK_CHARACTERS = 30_000  # of speech: one core embeds them in a second or two
_QUICK_WITH_CHOSEN_MODEL = 3000  # one of BERT's size takes ten times as long

# Turns with the same key share a vector: their stored text, and their span if that text is cut.
Key = tuple[str, Span | None]


class Embedded(NamedTuple):
    vector: Floats
    moods: SentenceRatings


class QuotationsStage(Stage[dict[Key, Embedded]]):
    name = "quotations"
    version = 4
    after = ("encode",)
    # A speaker label pins a turn that is already stored, so it makes nothing here stale.
    label_kinds = (Label.Kind.QUOTATION,)

    def parameters(self, language: str) -> dict[str, Any]:
        return {"weights": digests("emotion", language=language)}

    def is_slow(self, book: Book) -> bool:
        quick = _QUICK_WITH_CHOSEN_MODEL if chosen_model() else _QUICK_CHARACTERS
        return sum(map(len, self._to_embed(book).values())) > quick

    def compute(self, book: Book, progress: Progress) -> dict[Key, Embedded]:
        """Embed and rate the turns whose words have no vector yet."""
        if not (words := self._to_embed(book)):
            return {}
        # The reference encoder pads each batch to its longest text.
        keys = sorted(words, key=lambda key: len(words[key]))
        is_chosen = bool(chosen_model())
        steps = len(keys) * (1 + is_chosen)
        rater, embedded = weights("emotion", book.language), {}
        read = read_speech(head_encoder(book.language), rater, [words[key] for key in keys])
        for key, one in zip(keys, read, strict=True):
            embedded[key] = Embedded(*one)
            progress(len(embedded) / steps)
        if is_chosen:
            texts = ((key, words[key]) for key in keys)
            for done, (key, vector) in enumerate(embed_each(book.language, texts), len(keys) + 1):
                embedded[key] = embedded[key]._replace(vector=vector)
                progress(done / steps)
        return embedded

    def store(self, book: Book, result: dict[Key, Embedded]) -> None:
        current = self._current(book)
        embedded = _load(book, current) | result
        turns = apply_turns(book)
        keys = {pk: _key(_words(book, turn), turn.span) for pk, turn in turns.items()}
        if not embedded.keys() >= set(keys.values()):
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
            (pk, turns[pk].span, key[0], embedded[key].vector)
            for pk, key in keys.items()
            if pk not in kept
        )
        add_passages(TurnVector, book, added)
        _save_moods(book, ((turn, embedded[keys[pk]].moods) for pk, turn in turns.items()))
        apply_speakers(book)

    def _current(self, book: Book) -> QuerySet[TurnVector]:
        """The stored vectors, unless another version or other weights made them."""
        stored = TurnVector.objects.filter(book=book).order_by("pk")
        same = book.runs.filter(stage=self.name, inputs__contains=self.shared_inputs(book.language))
        return stored if same.exists() else stored.none()

    def _to_embed(self, book: Book) -> dict[Key, str]:
        """The distinct words of the turns in force that have no current vector."""
        known = set(_keys(self._current(book)))
        spoken = ((_words(book, turn), turn.span) for turn in turns_in_force(book))
        return {key: words for words, span in spoken if (key := _key(words, span)) not in known}


def _words(book: Book, turn: Speech) -> str:
    return " ".join(map(book.words_in, turn.stretches))


def _key(words: str, span: Span) -> Key:
    return words[:_LONGEST_TEXT], span if len(words) >= _LONGEST_TEXT else None


def _keys(stored: QuerySet[TurnVector]) -> list[Key]:
    rows = stored.values_list("text", "start_char", "end_char")
    return [_key(text, Span(start, end)) for text, start, end in rows]


def _save_moods(book: Book, turns: Iterable[tuple[Speech, SentenceRatings]]) -> None:
    rated = list(turns)
    placed = [moods.placed(turn, book.masked) for turn, moods in rated]
    # The rows of one turn are together, though those of the turns inside it lie between them.
    index = [(*turn.span, len(rows)) for (turn, _), (rows, _) in zip(rated, placed, strict=True)]
    places = np.concatenate([np.zeros((0, 3), np.int64), *(rows for rows, _ in placed)])
    ratings = np.concatenate([np.zeros((0, 3), np.float16), *(rows for _, rows in placed)])
    by_turn = np.array(index, dtype=np.int64).reshape(-1, 3)
    save_arrays(book, SPEECH_MOODS, {"places": places, "ratings": ratings, "turns": by_turn})


def _load(book: Book, stored: QuerySet[TurnVector]) -> dict[Key, Embedded]:
    if not (spans := list(stored.values_list("start_char", "end_char"))):
        return {}
    arrays = load_arrays(book, SPEECH_MOODS)
    turns, offsets = arrays["turns"], arrays["places"][:, 2]
    rows = {
        (start, end): slice(last - count, last)
        for (start, end, count), last in zip(turns.tolist(), turns[:, 2].cumsum(), strict=True)
    }
    moods = (SentenceRatings(offsets[rows[one]], arrays["ratings"][rows[one]]) for one in spans)
    return dict(zip(_keys(stored), map(Embedded, read_vectors(stored), moods), strict=True))
