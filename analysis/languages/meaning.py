"""What search, axes and the measures of emotion need of a language."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from analysis.axes.seeds import Seeds


@dataclass(frozen=True, eq=False)
class Meaning:
    text_search: str  # PostgreSQL's name for its configuration, stemmer and stop list
    axes: tuple[Seeds, ...]  # the seven default ones
    pairs: Path  # sentences to test those on, with the columns axis, positive and negative
    examples: Mapping[str, tuple[str, ...]]  # of each built-in category of segments
    lexicons: Mapping[str, str]  # the built-in word lists, each with its file in its package
    stop_words: str  # a module with STOP_WORDS
    subjects: Mapping[str, float]  # "she" and "he", with how female each is
    # Whether a search by words takes "Helene" for "Hélène".
    ignores_accents: bool = False
    # Before stemming: a pattern of PostgreSQL's, and a replacement of the same length.
    respellings: tuple[tuple[str, str], ...] = ()
    # Words that lose their vowel to an apostrophe, as "l" does in "l'amour".
    elisions: frozenset[str] = frozenset()
    # What makes a stop word of the word before its apostrophe, as "t" does in "won't".
    negations: frozenset[str] = frozenset()
