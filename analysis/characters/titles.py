"""The titles that stand before a name, and which of them one person can bear."""

from functools import lru_cache

from analysis.characters.genders import word_femaleness
from analysis.document.language import Grammar
from analysis.document.names import fold
from analysis.languages import DEFAULT

_SPELLINGS = {
    "mr": "mister mistah monsieur m signor signore senor señor herr",
    "mrs": "missus missis mis' madame madam mme signora senora señora frau widow",
    "miss": "mademoiselle mlle signorina senorita señorita fraulein fräulein",
    "dr": "doctor doc",
    "captain": "capt cap'n",
    "colonel": "col",
    "general": "gen",
    "lieutenant": "lieut lt",
    "sergeant": "sgt",
    "professor": "prof",
    "reverend": "rev",
    "aunt": "auntie aunty",
    "grandmother": "grandmamma grandmama grandma granny grannie",
    "grandfather": "grandpapa grandpa",
    "marquis": "marquess",
    "count": "comte",
    "countess": "comtesse",
    "saint": "st",
}
_STANDARD = {spelling: title for title, rest in _SPELLINGS.items() for spelling in rest.split()}
# A full stop after these does not end the name.
ABBREVIATIONS = frozenset("mr mrs ms m mme mlle dr capt col gen lieut lt sgt prof rev st".split())
PLURAL_TITLES = frozenset("messrs messieurs mesdames mesdemoiselles misses mmes mlles drs".split())

# Fiction nearly always gives these to men, though the words themselves do not say so.
_MENS_OFFICES = frozenset(
    """dr captain colonel general major admiral lieutenant sergeant corporal commodore
    professor reverend inspector constable judge senator governor deacon canon dean
    archdeacon cardinal president superintendent comrade""".split()
)
OFFICES = _MENS_OFFICES | frozenset(
    """king queen prince princess duke duchess count countess baron baroness earl marquis
    marquise marchioness viscount emperor empress squire bishop parson nawab rajah nurse""".split()
)
KIN = frozenset(
    """aunt uncle cousin mother father brother sister grandmother grandfather grandma
    grandpa granny mamma papa""".split()
)
# These go with a given name, where the others go with a surname.
BEFORE_GIVEN_NAMES = frozenset("sir dame don donna king queen".split())
_TITLES = (
    OFFICES
    | KIN
    | BEFORE_GIVEN_NAMES
    | frozenset("mr mrs miss ms master mistress lord lady".split())
)
_NEUTRAL = KIN | {"", "ms", "mistress", "reverend", "comrade", "nurse"}


def standard_title(word: str) -> str | None:
    """The one spelling of a folded title, or None for any other word."""
    title = _STANDARD.get(word, word)
    return title if title in _TITLES else None


@lru_cache(maxsize=4096)
def printed_title(form: str, grammar: Grammar = DEFAULT.grammar) -> str | None:
    """The same for a word as it is printed."""
    return standard_title(grammar.gloss(fold(form)))


def title_femaleness(title: str) -> float | None:
    return word_femaleness(title)


def is_mostly_male(title: str) -> bool:
    return title in _MENS_OFFICES


def titles_differ(first: str, second: str) -> bool:
    """Whether the titles usually mark two people of one surname, as "Mr." and "Colonel" do."""
    return first != second and first not in _NEUTRAL and second not in _NEUTRAL
