"""One book's tokens, with the voices in force and the values that a lexicon gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import numpy as np

from analysis.document import language
from analysis.document.arrays import Doubles
from analysis.document.spans import Span
from analysis.emotion.dynamics import WINDOW, polar, rolling_arc
from analysis.emotion.shapes import without_neutral
from analysis.emotion.tokens import as_key, tokenize
from analysis.emotion.voices import Voice, cues, find_voices
from analysis.errors import UserError
from annotations.arrays import SPEECH_MOODS, load_arrays
from annotations.models import Answer, Book, BookText, Entity
from narrdb.emotion.lexicons import Scorer


@dataclass(frozen=True)
class Spoken:
    """One voice's arc on one dimension."""

    name: str
    voice: Voice
    character: Entity | None
    coverage: float  # the share of its words that count
    values: Doubles  # of its tokens, with NaN for those that do not count
    arc: Doubles

    @property
    def window(self) -> int:
        return len(self.values) - len(self.arc) + 1

    @property
    def is_narrator(self) -> bool:
        return self.character is not None and self.character.is_narrator


class Reading:
    def __init__(self, book: Book) -> None:
        self.book, self.language = book, language(book.language)
        # Not `book.text`, or a study would keep every text in memory.
        text = BookText.objects.get(book=book).text
        self.tokens = tokenize(text, book.body, self.language)
        if book.form != Book.Form.PROSE:
            turns = [Span(*row) for row in book.turns.values_list("start_char", "end_char")]
            self.tokens = self.tokens.without(cues(text, turns))
        self._values: dict[Scorer, Doubles] = {}

    @cached_property
    def voices(self) -> list[Voice]:
        speech = self.book.quotations.exclude(turn__answer=Answer.NOT_SPEECH)
        rows = speech.values_list("start_char", "end_char", "turn__speaker")
        return find_voices(self.tokens, ((Span(start, end), who) for start, end, who in rows))

    @cached_property
    def cast(self) -> dict[int | None, Entity]:
        entities = self.book.entities.filter(pk__in=[voice.speaker for voice in self.voices[3:]])
        entities = entities.only("book", "name", "gender", "rank", "is_narrator")
        return {entity.pk: entity for entity in entities}

    def name(self, voice: Voice) -> str:
        return self.cast[voice.speaker].name if voice.speaker else voice.kind

    def arcs(self, scorer: Scorer, dimension: str, window: int = WINDOW) -> Iterator[Spoken]:
        """Yield the arc of each voice that has enough words."""
        values = self._scored(scorer)[:, scorer.place_of(dimension)]
        values = polar(values) if scorer.words else values
        for voice in self.voices:
            if len(voice.tokens) >= window and len(
                arc := rolling_arc(own := values[voice.tokens], window)
            ):
                coverage = float(
                    (~np.isnan(own)).sum() / max(self.tokens.is_word[voice.tokens].sum(), 1)
                )
                character = self.cast.get(voice.speaker)
                yield Spoken(self.name(voice), voice, character, coverage, own, arc)

    def for_shapes(self, scorer: Scorer, dimension: str) -> Doubles:
        """Paper 002's value for each word, which is NaN for a stop word."""
        values = self._scored(scorer)[:, scorer.place_of(dimension)]
        values = np.where(self._are_stop_words, np.nan, values)[self.tokens.is_word]
        return without_neutral(values) if scorer.words else values

    @cached_property
    def _are_stop_words(self) -> np.ndarray:
        meaning, among = self.language.meaning, self.tokens.among
        listed = import_module(meaning.stop_words).STOP_WORDS
        stops = among(part for word in listed for part in as_key(word, self.language).split())
        stops |= among(f"{word}'" for word in meaning.elisions)
        # "Don't" is scored at its first token.
        stops[:-2] |= among(["'"])[1:-1] & among(meaning.negations)[2:]
        return stops

    def _scored(self, scorer: Scorer) -> Doubles:
        if scorer not in self._values:
            words = scorer.words
            self._values[scorer] = words.values(self.tokens) if words else self._moods()
        return self._values[scorer]

    def _moods(self) -> Doubles:
        if "moods" not in (arrays := load_arrays(self.book, "evidence")):
            raise UserError(f"{self.book} has no contextual scores yet; run `narrdb rerun`.")
        words = np.searchsorted(arrays["words.starts"], self.tokens.starts, side="right") - 1
        values = arrays["moods"][words.clip(0)].astype(np.float64)
        # Speech is rated again apart from its tags.
        if speech := load_arrays(self.book, SPEECH_MOODS):
            ranges = np.searchsorted(self.tokens.starts, speech["places"][:, :2]).tolist()
            for (first, last), rating in zip(ranges, speech["ratings"], strict=True):
                values[first:last] = rating
        return np.where(self.tokens.is_word[:, None], values, np.nan)
