"""Times, found by rule for a language whose tagger has learnt none: "the next morning"."""

import numpy as np

from analysis.document.mentions import NAME, NOUN, TIME, Mentions
from analysis.document.words import DEPENDENCY, TAG, Words

_MODIFYING = [DEPENDENCY[name] for name in ("det", "amod", "compound", "nummod", "quantmod")]
_NOUNS = [TAG[name] for name in ("NN", "NNS", "NNP", "NNPS", "RB")]
_GREETINGS = ("good", "-")
_YEARS = range(1000, 2100)
_CONFIDENCE = 0.5


def with_times(words: Words, found: Mentions) -> Mentions:
    """The mentions that were found, and then the times that neither are nor cross one of them."""
    grammar = words.language.grammar
    if not grammar.time_nouns:
        return found
    known = grammar.time_nouns | grammar.time_names
    is_likely = np.array([lemma in known or lemma.isdecimal() for lemma in words.lemmas], bool)
    is_edge = np.zeros(len(words) + 1, dtype=bool)
    is_edge[found.lasts + 1] = True
    is_taken = np.zeros(len(words), dtype=bool)
    is_taken[found.heads] = is_taken[found.lasts] = True
    rows = []
    for head in np.flatnonzero(is_likely[words.lemma_ids] & ~is_taken).tolist():
        if (form := _form(words, head)) is not None:
            first = head
            while first and not is_edge[first] and _modifies(words, first - 1, head):
                first -= 1
            rows.append((first, head, head, TIME, form))
    firsts, lasts, heads, types, forms = np.array(rows, dtype=np.int32).reshape(-1, 5).T
    confidences = np.full(len(rows), _CONFIDENCE, dtype=np.float32)
    kinds = types.astype(np.uint8), forms.astype(np.uint8)
    return Mentions.joined([found, Mentions(firsts, lasts, heads, *kinds, confidences)])


def _form(words: Words, head: int) -> int | None:
    """None unless the word tells a time here, as it does not in "the morning paper"."""
    grammar, lemma = words.language.grammar, words.lemma(head)
    before = words.lower[head - 1] if head else ""
    if words.dependencies[head] in _MODIFYING:
        return None
    if lemma.isdecimal():
        is_year = len(lemma) == 4 and int(lemma) in _YEARS
        return NAME if is_year and before in ("in", "of", "since", "till", "until") else None
    if words.tags[head] not in _NOUNS or before in _GREETINGS[:1]:
        return None
    if lemma in grammar.time_names:
        return NAME if words.forms[head][0].isupper() else None
    is_greeting = head > 1 and tuple(words.lower[head - 2 : head]) == _GREETINGS
    return None if is_greeting else NOUN


def _modifies(words: Words, word: int, head: int) -> bool:
    is_part = words.dependencies[word] in _MODIFYING or words.tags[word] == TAG["HYPH"]
    return bool(is_part and word < words.heads[word] <= head)
