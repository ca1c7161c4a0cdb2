"""English personal pronouns, grouped by whom they can stand for."""

import numpy as np

from analysis.mentions.mentions import PRONOUN, Mentions
from analysis.syntax.words import Codes, Words

# Trained weights index these.
_FAMILIES = (
    "",
    "i me my mine myself meself",
    "you your yours yourself yourselves thou thee thy thine thyself ye yer",
    "he him his himself hisself",
    "she her hers herself",
    "we us our ours ourselves",
    "they them their theirs themselves 'em em",
    "it its itself",
)
FAMILIES = len(_FAMILIES)
NO_PRONOUN, ME, YOU, HE, SHE, WE, THEY, IT = range(FAMILIES)
_FAMILY = {word: code for code, family in enumerate(_FAMILIES) for word in family.split()}


def pronoun_families(words: Words, mentions: Mentions) -> Codes:
    by_lemma = np.array([_FAMILY.get(lemma, NO_PRONOUN) for lemma in words.lemmas], dtype=np.uint8)
    families = by_lemma[words.lemma_ids[mentions.heads]]
    is_pronoun = (mentions.forms == PRONOUN) | (mentions.firsts == mentions.lasts)
    return np.where(is_pronoun, families, NO_PRONOUN).astype(np.uint8)
