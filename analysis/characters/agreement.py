"""The gender that a mention's noun has, or that its adjectives and participles agree with."""

import numpy as np

from analysis.document.mentions import NAME, NOUN, Mentions
from analysis.document.words import DEPENDENCY, FEMININE, MASCULINE, Codes, Words

_SUBJECTS = (DEPENDENCY["nsubj"], DEPENDENCY["nsubjpass"])
_AUXILIARIES = (DEPENDENCY["aux"], DEPENDENCY["auxpass"])


def grammatical_genders(words: Words, mentions: Mentions) -> Codes:
    """For each mention MASCULINE, FEMININE or 0. That of "la sentinelle" is feminine."""
    if not words.genders.any():
        return np.zeros(len(mentions), dtype=np.uint8)
    heads, firsts = mentions.heads, mentions.firsts
    # The parser only guesses at a name's gender, but the article of "la Goualeuse" shows it.
    has_article = (words.dependencies[firsts] == DEPENDENCY["det"]) & (firsts < heads)
    showing = {
        article for article in words.language.grammar.articles.values() if article[-1] == " "
    }
    has_article &= np.array([words.article(first) in showing for first in firsts], dtype=bool)
    own = np.select(
        [mentions.forms == NOUN, (mentions.forms == NAME) & has_article],
        [words.genders[heads], words.genders[firsts]],
    )
    return np.where(own > 0, own, _agreed(words)[heads]).astype(np.uint8)


def personal_genders(words: Words, mentions: Mentions) -> Codes:
    """The same, without the nouns whose gender says nothing of the person's."""
    epicenes = words.language.grammar.epicenes
    is_epicene = np.array([lemma in epicenes for lemma in words.lemmas], dtype=bool)
    return grammatical_genders(words, mentions) * ~is_epicene[words.lemma_ids[mentions.heads]]


def _agreed(words: Words) -> Codes:
    """For each subject, the gender that its predicate shows: "je suis partie", "Emma est lasse"."""
    relations, heads = words.dependencies, words.heads
    is_being = np.array([sense == "be" for sense in words.senses], dtype=bool)[words.lemma_ids]
    participles = heads[np.isin(relations, _AUXILIARIES) & is_being]
    adjectives = np.flatnonzero(relations == DEPENDENCY["acomp"])
    adjectives = adjectives[is_being[heads[adjectives]]]
    by_verb = np.zeros(len(words), dtype=np.uint8)
    for verbs, predicates in ((participles, participles), (heads[adjectives], adjectives)):
        by_verb[verbs] = [_shown(words, word) for word in predicates.tolist()]
    return by_verb[heads] * np.isin(relations, _SUBJECTS)


def _shown(words: Words, word: int) -> int:
    """A word such as "triste" has the feminine ending in both genders, and shows neither."""
    ending = words.language.grammar.feminine_ending
    if not words.forms[word].endswith(ending):
        return MASCULINE if words.genders[word] != FEMININE else 0
    is_inflected = words.forms[word].lower().rstrip("s") != words.lemma(word)
    return FEMININE if is_inflected and words.genders[word] == FEMININE else 0
