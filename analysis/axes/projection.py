"""Build a semantic axis from its seed words or their contexts, and project vectors on it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from analysis.encoder.base import unit

MOST_CONTEXTS = 10_000  # for each word, as in the article
# Whole chunks would drown the word in its surroundings.
WORDS_A_SIDE = 5
_REACH = 150  # characters in which those words are sought
_LETTERS = re.compile(r"[^\W_]+")


def semantic_axis(positive: Floats, negative: Floats) -> Floats:
    """Return unit(P - N), where a pole is the unit mean of its words' unit vectors."""
    return unit(unit(unit(positive).mean(axis=0)) - unit(unit(negative).mean(axis=0)))


def project(vectors: Floats, axis: Floats) -> Floats:
    """Return the cosine of each vector with the axis."""
    return unit(vectors) @ unit(axis)


def sample_contexts(
    texts: Iterable[str], words: Sequence[str], *, most: int = MOST_CONTEXTS, seed: int = 0
) -> dict[str, list[str]]:
    """Return up to `most` random contexts of each word or phrase, in any letter case.

    This is reservoir sampling by the lowest random keys, so the texts are read only once.
    A word's sample does not depend on which other words are asked for.
    """
    kept: dict[str, list[tuple[float, str]]] = {word: [] for word in words}
    keys = {word: np.random.default_rng([seed, *word.lower().encode()]) for word in words}
    for text in texts:
        for word, spans in occurrences(text, words).items():
            drawn, held = keys[word].random(len(spans)), kept[word]
            highest = held[-1][0] if len(held) == most else 1
            held += [(drawn[i], _context(text, spans[i])) for i in np.flatnonzero(drawn < highest)]
            kept[word] = sorted(held)[:most]
    return {word: [context for _, context in held] for word, held in kept.items()}


def occurrences(text: str, words: Sequence[str]) -> dict[str, list[Span]]:
    """Return the spans of each word, as a whole word. An underscore, as in `_he_`, is no letter."""
    by_start: dict[str, list[tuple[str, re.Pattern[str]]]] = defaultdict(list)
    for word in dict.fromkeys(words):
        parts = (re.escape(part).replace("'", "['’]") for part in word.replace("’", "'").split())
        if letters := _LETTERS.match(word):
            pattern = re.compile(r"\s+".join(parts) + r"(?![^\W_])", re.IGNORECASE)
            by_start[letters[0].lower()].append((word, pattern))
    found = defaultdict(list)
    for start in _LETTERS.finditer(text):
        for word, pattern in by_start.get(start[0].lower(), ()):
            if match := pattern.match(text, start.start()):
                found[word].append(Span(*match.span()))
    return found


def _context(text: str, span: Span) -> str:
    before = text[max(0, span.start - _REACH) : span.start]
    after = text[span.end : span.end + _REACH]
    # The mark holds the word's place, so that punctuation which touches it stays with it.
    left = f"{before}.".split()[-WORDS_A_SIDE - 1 :]
    right = f".{after}".split()[: WORDS_A_SIDE + 1]
    return " ".join(left)[:-1] + " ".join(text[slice(*span)].split()) + " ".join(right)[1:]
