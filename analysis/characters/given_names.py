"""What is known of given names before a book is read: their short forms and usual genders."""

from functools import cache, lru_cache

from nicknames import NickNamer

from analysis.document.language import Grammar
from analysis.document.names import unaccented
from analysis.languages import DEFAULT

_SHORTEST_STEM = 3  # letters that a pet name keeps of the name, as "Gil" does of "Gilbert"


def usual_femaleness(word: str, grammar: Grammar = DEFAULT.grammar) -> float | None:
    """1 for a patronymic or common given name of women, 0 for one of men, and otherwise None."""
    if word.endswith(("ovna", "evna")):
        return 1.0
    first = unaccented(word).partition("-")[0]  # Jean-Marie is a man
    if first in grammar.men or word.endswith(("ovitch", "evitch", "ovich", "evich")):
        return 0.0
    return 1.0 if first in grammar.women else None


def is_given_name(word: str, grammar: Grammar = DEFAULT.grammar) -> bool:
    word = unaccented(word)
    return word in grammar.women or word in grammar.men or bool(_nicknamer().canonicals_of(word))


def is_pet_name(short: str, full: str, grammar: Grammar = DEFAULT.grammar) -> bool:
    """Whether `short` can stand for `full`: "lizzy" for "elizabeth", "tommy" for "tom"."""
    if not grammar.clips_names:
        return short in full.split("-")[1:]
    return full in _full_names(short) or (
        short != full and " " not in full and full.startswith(_stems(short))
    )


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=4096)
def _full_names(short: str) -> set[str]:
    return _nicknamer().canonicals_of(short)


@lru_cache(maxsize=4096)
def _stems(short: str) -> tuple[str, ...]:
    """The ways in which the full name may begin. "Mary" is no pet name, though it ends as one."""
    is_whole = short in DEFAULT.grammar.women or short in DEFAULT.grammar.men
    stem = short if is_whole else short.removesuffix("ie").removesuffix("y")
    stems = {short, stem, stem[:-1] if stem != short and stem[-2:] == stem[-1:] * 2 else stem}
    return tuple(each for each in stems if len(each) >= _SHORTEST_STEM)
