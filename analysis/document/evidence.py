"""What is kept of the one encoder pass, from which characters and speakers are worked out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Ints
from analysis.document.language import Language
from analysis.document.mentions import Links, Mentions
from analysis.document.spans import Span
from analysis.document.token_states import Bytes, TokenStates
from analysis.document.words import Words

Arrays = dict[str, NDArray[Any]]

# Raise it when the same text and weights give other evidence, so that what is kept is redone.
VERSION = 9
_STORED_PROBABILITIES = "links.chances"


@dataclass(frozen=True)
class Evidence:
    """A book's parse, mentions, events, coreference links, emotion scores and token states."""

    words: Words
    mentions: Mentions
    events: Ints  # words
    links: Links
    moods: NDArray[np.float16]  # words x valence, arousal and dominance: those of their sentence
    states: TokenStates
    # One for each sentence. They are what the tagger reads.
    sentence_vectors: Bytes = field(default_factory=lambda: np.zeros((0, 0), dtype=np.int8))

    def mention_spans(self) -> Sequence[Span]:
        return self._mention_spans

    @cached_property
    def _mention_spans(self) -> list[Span]:
        return self.mentions.spans(self.words)

    def within(self, span: Span) -> "Evidence":
        """Return the evidence of a part of the text, as if the book had no other words."""
        words, own = self.words, self.words.within(span)
        part, first = slice(own.start, own.stop), own.start
        columns = ("starts", "ends", "tags", "dependencies", "lemma_ids", "genders")
        sentences = slice(words.sentences[first], words.sentences[own.stop - 1] + 1)
        words = replace(
            words,
            heads=(words.heads[part] - first).clip(0, len(own) - 1),
            sentences=words.sentences[part] - words.sentences[first],
            paragraphs=words.paragraphs[part] - words.paragraphs[first],
            **{name: getattr(words, name)[part] for name in columns},
        )
        start, end = self.mentions.firsts.searchsorted((first, own.stop)).tolist()
        antecedents = self.links.antecedents[start:end] - start
        is_outside = antecedents < 0
        order = is_outside.argsort(axis=1, kind="stable")
        links = Links(
            np.take_along_axis(np.where(is_outside, -1, antecedents), order, 1),
            np.take_along_axis(self.links.probabilities[start:end] * ~is_outside, order, 1),
        )
        events = self.events[(first <= self.events) & (self.events < own.stop)] - first
        mentions = self.mentions[start:end].moved(-first)
        states, vectors = self.states.within(own), self.sentence_vectors[sentences]
        return Evidence(words, mentions, events, links, self.moods[part], states, vectors)

    def to_arrays(self) -> Arrays:
        arrays = {
            f"{part}.{one.name}": getattr(getattr(self, part), one.name)
            for part in ("words", "mentions", "links", "states")
            for one in fields(getattr(self, part))
            if one.name not in ("text", "lemmas", "language")
        }
        arrays[_STORED_PROBABILITIES] = arrays.pop("links.probabilities")
        lemmas = np.frombuffer(json.dumps(self.words.lemmas).encode(), dtype=np.uint8)
        arrays |= {"lemmas": lemmas, "events": self.events, "moods": self.moods}
        arrays["sentence_vectors"] = self.sentence_vectors
        return {name: np.ascontiguousarray(array) for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, text: str, arrays: Arrays, language: Language) -> "Evidence":
        def part(name: str) -> dict[str, Any]:
            prefix = f"{name}."
            return {key[len(prefix) :]: arrays[key] for key in arrays if key.startswith(prefix)}

        lemmas = tuple(json.loads(arrays["lemmas"].tobytes()))
        words = Words(text=text, lemmas=lemmas, language=language, **part("words"))
        links = Links(arrays["links.antecedents"], arrays[_STORED_PROBABILITIES])
        # What was stored without token states is still read, until its book is encoded again.
        states = TokenStates(**part("states")) if part("states") else TokenStates.blank()
        mentions = Mentions(**part("mentions"))
        vectors = arrays.get("sentence_vectors", np.zeros((0, 0), dtype=np.int8))
        return cls(words, mentions, arrays["events"], links, arrays["moods"], states, vectors)
