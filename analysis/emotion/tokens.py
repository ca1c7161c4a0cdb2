"""A text as paper 001 counts it: lower-case words, and runs of punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.document.language import Language
from analysis.document.spans import Span
from analysis.languages import DEFAULT

# An accent may be saved as a mark after its letter.
_TOKEN = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|(?:[^\w\s]|_)+"
_SPELLINGS = str.maketrans({"’": "'", "œ": "oe"})


@dataclass(frozen=True)
class Tokens:
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    ids: NDArray[np.int64]
    vocabulary: dict[str, int]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return np.array([form[0].isalnum() for form in self.vocabulary], dtype=bool)[self.ids]

    def among(self, forms: Iterable[str]) -> NDArray[np.bool_]:
        return np.isin(self.ids, [self.vocabulary.get(form, -1) for form in forms])

    def without(self, spans: Iterable[Span]) -> "Tokens":
        gone = self.inside(spans)
        starts, ends, ids = (np.delete(one, gone) for one in (self.starts, self.ends, self.ids))
        return Tokens(starts, ends, ids, self.vocabulary)

    def inside(self, spans: Iterable[Span]) -> NDArray[np.int64]:
        """In order, the tokens that start in any of the sorted, disjoint spans."""
        ranges = np.searchsorted(self.starts, np.array(list(spans)).reshape(-1, 2))
        return np.concatenate([np.arange(0), *(np.arange(*one) for one in ranges)])


def tokenize(text: str, body: Span, language: Language = DEFAULT) -> Tokens:
    spans = [match.span() for match in _pattern(language).finditer(text, *body)]
    printed: dict[str, int] = {}
    ids = [printed.setdefault(text[start:end], len(printed)) for start, end in spans]
    vocabulary: dict[str, int] = {}
    folded = [vocabulary.setdefault(_folded(form), len(vocabulary)) for form in printed]
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    return Tokens(starts, ends, np.array(folded, dtype=np.int64)[ids], vocabulary)


def as_key(entry: str, language: Language = DEFAULT) -> str:
    """A lexicon's word or phrase, as its tokens with spaces between them."""
    return " ".join(map(_folded, _pattern(language).findall(entry)))


def is_elided(form: str) -> bool:
    return form[0].isalpha() and form.endswith("'")


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    """An elided word keeps its apostrophe: "l'" is one token, and is not the letter."""
    if elided := "|".join(sorted(language.meaning.elisions)):
        return re.compile(rf"(?i:{elided})['’]|{_TOKEN}")
    return re.compile(_TOKEN)


def _folded(form: str) -> str:
    return unicodedata.normalize("NFC", form).lower().translate(_SPELLINGS)
