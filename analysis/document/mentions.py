"""A book's mentions and their coreference links, as parallel arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Ints
from analysis.document.spans import Span
from analysis.document.words import Codes, Words

TYPES = ("PER", "FAC", "GPE", "LOC", "VEH", "ORG", "TIME")
FORMS = ("name", "noun", "pronoun")
PER, TIME = TYPES.index("PER"), TYPES.index("TIME")
NAME, NOUN, PRONOUN = range(len(FORMS))


@dataclass(frozen=True)
class Mentions:
    """In order of first word, the longer first. Two mentions may nest, but never cross."""

    firsts: Ints
    lasts: Ints  # inclusive
    heads: Ints  # the word that the others depend on
    types: Codes
    forms: Codes
    confidences: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> "Mentions":
        return Mentions(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def spans(self, words: Words) -> list[Span]:
        return list(map(Span, words.starts[self.firsts].tolist(), words.ends[self.lasts].tolist()))

    def moved(self, words: int) -> "Mentions":
        """Return these mentions with their word indices raised by `words`."""
        return replace(
            self, firsts=self.firsts + words, lasts=self.lasts + words, heads=self.heads + words
        )

    @classmethod
    def joined(cls, parts: Sequence["Mentions"]) -> "Mentions":
        if not parts:
            kinds = (np.int32, np.int32, np.int32, np.uint8, np.uint8, np.float32)
            return cls(*(np.zeros(0, dtype=kind) for kind in kinds))  # type: ignore[arg-type]
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Links:
    """Each mention's likeliest antecedents, best first: one row a mention, padded with -1.

    What a row's probabilities leave short of 1 is that of the mention starting a new entity.
    """

    antecedents: Ints
    probabilities: NDArray[np.float32]
