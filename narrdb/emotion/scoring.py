"""Score a stored book's tokens by a lexicon or the contextual model, and find its voices' arcs."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module

import numpy as np

from analysis.document.arrays import Doubles
from analysis.document.spans import Span
from analysis.document.turns import LETTER, SPEECH
from analysis.emotion.dynamics import (
    CHARACTER,
    NARRATION,
    NARRATOR,
    WINDOW,
    Voice,
    find_voices,
    narrators_voices,
    polar_only,
    rolling_arc,
    speaker_cues,
)
from analysis.emotion.lexicons import CONTEXTUAL, DIMENSIONS, WordList, as_key, built_in, tokenize
from analysis.emotion.shapes import without_neutral
from analysis.errors import UserError
from analysis.languages import LANGUAGES, profile
from annotations.arrays import SPEECH_MOODS, load_arrays
from annotations.kinds.narrator import NOBODY
from annotations.models import Book, Entity, Lexicon
from narrdb.quotations.kinds import of_dialogue


@dataclass(frozen=True)
class Scorer:
    """A built-in lexicon, a user's own, or the contextual model."""

    name: str
    language: str
    dimensions: tuple[str, ...]
    digest: str = ""
    """Of one that a user has added."""

    @property
    def words(self) -> WordList | None:
        """The lexicon's entries, or None for the contextual model."""
        if self.digest:
            return _stored(self.digest)
        return None if self.name == CONTEXTUAL else built_in(self.name, profile(self.language))

    def place_of(self, dimension: str) -> int:
        """Return the column of a dimension, or raise `UserError` if it is not scored."""
        if dimension not in self.dimensions:
            raise UserError(f"{self.name} has no {dimension}; choose {CONTEXTUAL}, or add NRC-VAD.")
        return self.dimensions.index(dimension)


@dataclass(frozen=True)
class VoiceArc:
    """One voice's arc on one dimension."""

    name: str
    voice: Voice
    character: Entity | None  # whose speech it is
    coverage: float  # the share of its words that count
    values: Doubles  # of its tokens, with NaN for those that do not count
    arc: Doubles

    @property
    def window(self) -> int:
        return len(self.values) - len(self.arc) + 1

    @property
    def is_narrator(self) -> bool:
        return self.character is not None and self.character.is_narrator


def own_narration(speech: VoiceArc, arcs: Sequence[VoiceArc]) -> VoiceArc | None:
    """Return the arc of what a first-person narrator narrates, given that of their speech."""
    if not speech.is_narrator:
        return None
    if divided := [one for one in arcs if one.voice.kind == NARRATOR]:
        return next((one for one in divided if one.voice.speaker == speech.voice.speaker), None)
    return next((one for one in arcs if one.voice.kind == NARRATION), None)


class ScoredBook:
    """One book's tokens, with its voices in force and the scores that each scorer gives them."""

    def __init__(self, book: Book, dialogue: str = SPEECH) -> None:
        self.book, self.language, self._dialogue = book, profile(book.language), dialogue
        # Of a copy, or a study would keep every text in memory.
        text = copy(book).masked
        self.tokens = tokenize(text, book.body, self.language)
        if book.form != Book.Form.PROSE:
            outermost = book.turns.filter(depth=0).values_list("start_char", "end_char")
            turns = [Span(*row) for row in outermost]
            self.tokens = self.tokens.without(speaker_cues(text, turns))
        self._values: dict[Scorer, Doubles] = {}

    def again(self, book: Book) -> "ScoredBook":
        """Return these tokens and scores with the voices that are now in force."""
        fresh = copy(self)
        fresh.book = book
        for name in ("voices", "cast"):
            vars(fresh).pop(name, None)
        return fresh

    @cached_property
    def voices(self) -> list[Voice]:
        speech = self.book.quotations.filter(of_dialogue(self._dialogue))
        rows = self.book.inside(speech.values_list("start_char", "end_char", "turn__speaker"))
        voices = find_voices(self.tokens, ((Span(start, end), who) for start, end, who in rows))
        narrations = list(self.book.narrations.all())
        # A letter that a novel quotes does not make it a book with several narrators.
        letters = self.book.quotations.filter(turn__kind=LETTER)
        quoted = set(letters.values_list("start_char", flat=True))
        if len({one.narrator_id for one in narrations if one.tale_start not in quoted}) < 2:
            return voices
        told = ((one.span, one.narrator_id) for one in narrations)
        return [*voices, *narrators_voices(self.tokens, voices[1], told)]

    @cached_property
    def cast(self) -> dict[int | None, Entity]:
        entities = self.book.entities.filter(pk__in=[voice.speaker for voice in self.voices[3:]])
        entities = entities.only("book", "name", "gender", "rank", "is_narrator")
        return {entity.pk: entity for entity in entities}

    def name(self, voice: Voice) -> str:
        if voice.kind == NARRATOR:
            return f"narration by {self.cast.get(voice.speaker, NOBODY)}"
        return self.cast[voice.speaker].name if voice.speaker else voice.kind

    def arcs(self, scorer: Scorer, dimension: str, window: int = WINDOW) -> Iterator[VoiceArc]:
        """Yield the arc of each voice that has enough words."""
        return self.arcs_of(self.voices, scorer, dimension, window)

    def arcs_of(
        self, voices: Iterable[Voice], scorer: Scorer, dimension: str, window: int = WINDOW
    ) -> Iterator[VoiceArc]:
        """Like `arcs`, for some of the voices."""
        values = self._scored(scorer)[:, scorer.place_of(dimension)]
        values = polar_only(values) if scorer.words else values
        for voice in voices:
            own = values[voice.tokens]
            if len(own) >= window and len(arc := rolling_arc(own, window)):
                words = max(self.tokens.is_word[voice.tokens].sum(), 1)
                coverage = float((~np.isnan(own)).sum() / words)
                character = self.cast.get(voice.speaker) if voice.kind == CHARACTER else None
                yield VoiceArc(self.name(voice), voice, character, coverage, own, arc)

    def for_shapes(self, scorer: Scorer, dimension: str) -> Doubles:
        """Return each word's score for a story's shape, with NaN for a stop word."""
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
            self._values[scorer] = words.values(self.tokens) if words else self._contextual()
        return self._values[scorer]

    def _contextual(self) -> Doubles:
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


def scorers(language: str) -> dict[str, Scorer]:
    """Return a language's scorers by name. The first is its default."""
    added = Lexicon.objects.filter(language=language).defer("entries")
    own = {one: Scorer(one.name, language, tuple(one.dimensions), one.digest) for one in added}
    found = [
        *(scorer for lexicon, scorer in own.items() if lexicon.is_default),
        *(Scorer(name, language, DIMENSIONS[:1]) for name in profile(language).meaning.lexicons),
        Scorer(CONTEXTUAL, language, DIMENSIONS),
        *own.values(),
    ]
    return {scorer.name: scorer for scorer in found}


def every_scorer() -> list[Scorer]:
    """Return the scorers of all languages."""
    return [scorer for language in LANGUAGES for scorer in scorers(language).values()]


@lru_cache(maxsize=4)
def _stored(digest: str) -> WordList:
    if not (lexicon := Lexicon.objects.filter(digest=digest).first()):
        raise UserError("A lexicon was removed or replaced meanwhile; try again.")
    return WordList(tuple(lexicon.dimensions), lexicon.entries)
