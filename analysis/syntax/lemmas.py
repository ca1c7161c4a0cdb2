"""Lemmas by spaCy's rules, applied once to each distinct word.

Over running text the rules mostly meet words that they have seen, so this saves about 6% of a
book's whole analysis. A test compares its lemmas with those of `Language.pipe`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline
    from spacy.tokens import Doc

RULES = ("attribute_ruler", "lemmatizer")
_READ = ["TAG", "POS", "MORPH", "DEP"]  # all that the rules read, beside the spelling

# The spellings before, of and after a word, and then `_READ`. Only the other half of a contraction
# counts as a neighbour: the "'s" of "let's" is "us".
_Key = tuple[int, ...]


class Lemmatizer:
    """Applies a pipeline's rules for lemmas, and remembers what they gave."""

    def __init__(self, pipeline: "Pipeline") -> None:
        self._vocabulary = pipeline.vocab
        self._rules = [rule for name, rule in pipeline.pipeline if name in RULES]
        self._known: dict[_Key, str] = {}

    def lemmas(self, docs: Sequence["Doc"]) -> list[list[str]]:
        """The lower-case lemma of each word of each parsed passage."""
        keys = [_keys(doc) for doc in docs]
        if new := list({key: None for own in keys for key in own if key not in self._known}):
            self._learn(new)
        return [[self._known[key] for key in own] for own in keys]

    def _learn(self, keys: list[_Key]) -> None:
        from spacy.tokens import Doc

        strings = self._vocabulary.strings
        words: list[str] = []
        rows, places = [], []
        for before, word, after, *read in keys:
            places.append(len(words) + bool(before))
            spelt = [strings[one] for one in (before, word, after) if one]
            words += spelt
            rows += [read] * len(spelt)
        table: Any = np.array(rows, dtype=np.uint64)
        doc = Doc(self._vocabulary, words=words).from_array([*_READ], table)
        for rule in self._rules:
            doc = rule(doc)
        self._known.update(zip(keys, (doc[place].lemma_.lower() for place in places), strict=True))


def _keys(doc: "Doc") -> list[_Key]:
    table: Any = doc.to_array(["ORTH", "ORTH", "ORTH", *_READ, "SPACY", "IS_PUNCT"])
    words, spaced, is_mark = table[:, 1], table[:, -2], table[:, -1]
    clings = (spaced[:-1] | is_mark[:-1] | is_mark[1:]) == 0
    table[0, 0] = table[-1, 2] = 0
    table[1:, 0], table[:-1, 2] = words[:-1] * clings, words[1:] * clings
    return list(map(tuple, table[:, :-2].tolist()))
