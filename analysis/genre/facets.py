"""The words of a book's eight facets, and those of its bag of words."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.document.words import TAG, Words

SETTINGS = ("LOC", "FAC", "VEH", "GPE", "TIME")
_ROLES = {"agent": "AGENT", "patient": "PATIENT", "adjective": "ADJ"}
FACETS = (*SETTINGS, *_ROLES.values())
BASELINE = "bag of words"
BLOCKS = (*FACETS, BASELINE)

_GRAMMAR = [TAG[tag] for tag in "CC DT EX IN MD PDT POS PRP PRP$ RP TO WDT WP WP$ WRB".split()]
_PROPER = [TAG["NNP"], TAG["NNPS"]]
_ELSEWHERE = -1

Occurrences = NDArray[np.intp]  # the places of words in their book, in order


class Mention(NamedTuple):
    start: int
    end: int
    type: str
    form: str
    attributes: Sequence[Sequence[Any]] | None = None  # role, lemma, start and end


def occurrences(words: Words, mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    """Each block's words.

    A word belongs to the innermost mention round it, so "the streets of London" gives "street" to
    FAC and "london" to GPE, and "Emma's room" gives FAC no name. The bag of words has no names at
    all, since they would tell books apart and not genres.
    """
    setting = np.full(len(words), _ELSEWHERE)
    is_name = np.isin(words.tags, _PROPER)
    attached: dict[str, set[int]] = {role: set() for role in _ROLES}
    outer_first = sorted(mentions, key=lambda mention: mention.start - mention.end)
    ranges = np.searchsorted(words.starts, [mention[:2] for mention in outer_first]).tolist()
    for mention, (first, end) in zip(outer_first, ranges, strict=True):
        counts = mention.type in SETTINGS and mention.form != "pronoun"
        setting[first:end] = SETTINGS.index(mention.type) if counts else _ELSEWHERE
        if mention.form == "name":
            is_name[first:end] = True
        if mention.type == "PER":
            for role, _, start, _ in mention.attributes or ():
                if role in attached:
                    attached[role].add(start)
    is_word = np.array([any(map(str.isalnum, lemma)) for lemma in words.lemmas], dtype=bool)
    is_word = is_word[words.lemma_ids]
    has_content = is_word & ~np.isin(words.tags, _GRAMMAR)
    chosen = {name: has_content & (setting == code) for code, name in enumerate(SETTINGS)}
    for role, name in _ROLES.items():
        chosen[name] = is_word & np.isin(words.starts, list(attached[role]))
    chosen[BASELINE] = is_word & ~is_name
    return {name: np.flatnonzero(is_chosen) for name, is_chosen in chosen.items()}


def lemma_counts(words: Words, found: Occurrences) -> dict[str, int]:
    ids, counts = np.unique(words.lemma_ids[found], return_counts=True)
    return {words.lemmas[one]: n for one, n in zip(ids.tolist(), counts.tolist(), strict=True)}
