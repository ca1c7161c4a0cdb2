"""Personal pronouns, grouped by person, number and gender."""

from collections.abc import Iterable

import numpy as np

from analysis.document.mentions import PRONOUN, Mentions
from analysis.document.words import Codes, Words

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
    "him/her his/her him/herself",
    "who whose that where",
)
FAMILIES = len(_FAMILIES)
NO_PRONOUN, ME, YOU, HE, SHE, WE, THEY, IT, HE_OR_SHE, RELATIVE = range(FAMILIES)
_FAMILY = {word: code for code, family in enumerate(_FAMILIES) for word in family.split()}
PERSONAL_PRONOUNS = frozenset(_FAMILY)

FEMALE_PRONOUNS = frozenset("she her hers herself".split())
MALE_PRONOUNS = frozenset("he him his himself".split())
FIRST_PERSON = frozenset("i me my mine myself".split())
POSSESSIVES = frozenset("my his her his/her our their your".split())


def pronoun_families(words: Words, mentions: Mentions) -> Codes:
    """Return each mention's family of pronouns, such as HE or YOU, or NO_PRONOUN."""

    def families_of(forms: Iterable[str]) -> Codes:
        return np.array([_FAMILY.get(form, NO_PRONOUN) for form in forms], dtype=np.uint8)

    if words.language.grammar.glosses:
        families = families_of(words.lower[head] for head in mentions.heads.tolist())
    else:
        families = families_of(words.lemmas)[words.lemma_ids[mentions.heads]]
    is_pronoun = (mentions.forms == PRONOUN) | (mentions.firsts == mentions.lasts)
    return np.where(is_pronoun, families, NO_PRONOUN).astype(np.uint8)
