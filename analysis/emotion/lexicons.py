"""Emotion lexicons with scores from 0 to 1, and the tokens of a text that they score."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Doubles, expand_ranges
from analysis.document.language import Language
from analysis.document.masking import Compact
from analysis.document.spans import Span

# An accent may be saved as a mark after its letter.
_TOKEN = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|(?:[^\w\s]|_)+"
_SPELLINGS = str.maketrans({"’": "'", "œ": "oe"})
DIMENSIONS = ("valence", "arousal", "dominance")
POLES = {
    "valence": ("negative", "positive"),
    "arousal": ("calm", "excited"),
    "dominance": ("weak", "powerful"),
}
LABMT, VADER = "labmt", "vader"
# The trained head, which stands wherever a lexicon can.
CONTEXTUAL = "contextual"
BUILT_IN = (LABMT, VADER, CONTEXTUAL)


@dataclass(frozen=True)
class Tokens:
    """Lower-case words and runs of punctuation, as Vishnubhotla et al. (2024) count them."""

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
        """Return a mask of the tokens that have any of these forms."""
        return np.isin(self.ids, [self.vocabulary.get(form, -1) for form in forms])

    def without(self, spans: Iterable[Span]) -> "Tokens":
        """Return the tokens that start outside the spans."""
        gone = self.inside(spans)
        starts, ends, ids = (np.delete(one, gone) for one in (self.starts, self.ends, self.ids))
        return Tokens(starts, ends, ids, self.vocabulary)

    def inside(self, spans: Iterable[Span]) -> NDArray[np.int64]:
        """Return the indices of the tokens that start in the sorted, disjoint spans."""
        edges = np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2)
        firsts, ends = np.searchsorted(self.starts, edges).T
        return expand_ranges(firsts, (ends - firsts).clip(0))[1]


@dataclass(frozen=True, eq=False)
class WordList:
    """A lexicon's words and phrases, with a score on each of its dimensions."""

    dimensions: tuple[str, ...]
    scores: Mapping[str, Sequence[float]]  # by `as_key`

    def values(self, tokens: Tokens) -> Doubles:
        """Return the scores, tokens x dimensions, with NaN where there is no entry.

        The longest phrase wins, and counts at its first token: "won't" is not "won". An elided
        word is passed over, so that "l'amour" does not count as a stop word.
        """
        nothing = [np.nan] * len(self.dimensions)
        by_form = [self.scores.get(form, nothing) for form in tokens.vocabulary]
        values = np.array(by_form).reshape(-1, len(nothing))[tokens.ids]
        forms, free = list(tokens.vocabulary), 0
        for first in self._phrase_starts(tokens):
            if first < free:
                continue
            for length in self._phrases[forms[tokens.ids[first]], forms[tokens.ids[first + 1]]]:
                phrase = " ".join(forms[i] for i in tokens.ids[first : first + length])
                if phrase in self.scores:
                    values[first : first + length] = np.nan
                    values[first + _is_elided(forms[tokens.ids[first]])] = self.scores[phrase]
                    free = first + length
                    break
        return values

    @cached_property
    def _phrases(self) -> dict[tuple[str, str], list[int]]:
        """By their first two tokens, the lengths of the phrases, longest first."""
        lengths = defaultdict(set)
        for parts in (key.split(" ") for key in self.scores if " " in key):
            lengths[parts[0], parts[1]].add(len(parts))
        return {start: sorted(own, reverse=True) for start, own in lengths.items()}

    def _phrase_starts(self, tokens: Tokens) -> list[int]:
        ids, size = tokens.vocabulary, len(tokens.vocabulary)
        pairs = [ids[a] * size + ids[b] for a, b in self._phrases if a in ids and b in ids]
        return np.flatnonzero(np.isin(tokens.ids[:-1] * size + tokens.ids[1:], pairs)).tolist()


def tokenize(text: str, body: Span, language: Language) -> Tokens:
    """Return the tokens of the text's body."""
    compact = Compact(text)
    text, body = compact.text, compact.inward(body)
    spans = [match.span() for match in _pattern(language).finditer(text, *body)]
    printed: dict[str, int] = {}
    ids = [printed.setdefault(text[start:end], len(printed)) for start, end in spans]
    vocabulary: dict[str, int] = {}
    folded = [vocabulary.setdefault(_folded(form), len(vocabulary)) for form in printed]
    starts, ends = compact.outward(np.array(spans, dtype=np.int64).reshape(-1, 2)).T
    return Tokens(starts, ends, np.array(folded, dtype=np.int64)[ids], vocabulary)


def as_key(entry: str, language: Language) -> str:
    """Return a lexicon's word or phrase as its tokens, with spaces between them."""
    return " ".join(map(_folded, _pattern(language).findall(entry)))


@cache
def built_in(name: str, language: Language) -> WordList:
    """Load labMT or VADER from its author's own package. Both score valence only."""
    file = language.meaning.lexicons[name]
    if name == LABMT:
        path = files("labMTsimple") / "data" / "LabMT" / file
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
        entries = [(row[0], (float(row[2]) - 1) / 8) for row in rows]
    else:
        path = files("vaderSentiment") / file
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        entries = [(row[0], (float(row[1]) + 4) / 8) for row in rows]
    # In a novel, "8)" and ":--" are no emoticons.
    words = (entry for entry in entries if entry[0][:1].isalpha() and entry[0][-1].isalpha())
    return WordList(DIMENSIONS[:1], {as_key(word, language): (score,) for word, score in words})


def _is_elided(form: str) -> bool:
    return form[0].isalpha() and form.endswith("'")


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    """An elided word keeps its apostrophe: "l'" is one token, and is not the letter."""
    if elided := "|".join(sorted(language.meaning.elisions)):
        return re.compile(rf"(?i:{elided})['’]|{_TOKEN}")
    return re.compile(_TOKEN)


def _folded(form: str) -> str:
    return unicodedata.normalize("NFC", form).lower().translate(_SPELLINGS)
