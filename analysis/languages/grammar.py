"""What the rules about names, pronouns and syntax need of a language.

The rules are written once, in terms of English words. A language *glosses* its pronouns, titles,
small words and commonest verbs as the English words that do the same job.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field


def table(entries: str) -> dict[str, str]:
    """From entries such as "she=elle" and "my=mon,ma,mes", each word with its gloss."""
    pairs = (entry.split("=") for entry in entries.split())
    return {word: gloss for gloss, words in pairs for word in words.split(",")}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True, eq=False)
class Grammar:
    """Words are in lower case, with straight apostrophes."""

    # Each definite determiner, with the article that is printed before a name or description.
    articles: Mapping[str, str]
    women: frozenset[str]  # given names, without accents
    men: frozenset[str]
    # What the page of a character counts as "she", "he" and "they", under its own headings.
    pronouns: Mapping[str, frozenset[str]]

    is_universal: bool = False  # whether its parser gives Universal Dependencies
    glosses: Mapping[str, str] = field(default_factory=dict)
    object_glosses: Mapping[str, str] = field(default_factory=dict)  # of pronouns, if not subjects
    lemma_glosses: Mapping[str, str] = field(default_factory=dict)
    silent: re.Pattern[str] | None = None  # letters that are no word, and hide one from the parser

    # Whether titles, like all common nouns, go without a capital, which then marks a name surely.
    has_small_titles: bool = False
    clips_names: bool = False  # whether a given name is commonly cut short, as Gilbert to "Gil"
    # Whether good style avoids repeating a name, so that a second one need not be a second person.
    varies_names: bool = False
    particles: frozenset[str] = frozenset()  # those that a surname is often used without
    place_nouns: frozenset[str] = frozenset()  # those that open a name without a capital
    # Nouns for people whose grammatical gender says nothing of the person's.
    epicenes: frozenset[str] = frozenset()
    feminine_ending: tuple[str, ...] = ()  # of adjectives and participles that agree with a subject

    # For finding times by rule, where the corpus that the tagger learns from marks none.
    time_nouns: frozenset[str] = frozenset()
    time_names: frozenset[str] = frozenset()  # those that count only with a capital

    def gloss(self, form: str) -> str:
        word = unicodedata.normalize("NFC", form.lower())
        return self.glosses.get(word.replace("’", "'"), word)

    def without_article(self, folded: str) -> str:
        for article in self.articles.values():
            if folded.startswith(article):
                return folded.removeprefix(article)
        return folded
