"""Take a name apart: "poor Mrs. John Grey's" is the title "mrs" and the parts "john", "grey"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from analysis.characters.titles import KIN, printed_title, standard_title
from analysis.document.language import Grammar
from analysis.document.names import fold, unaccented
from analysis.languages import DEFAULT

PARTICLES = frozenset("de du des la le van von der den di da del della st".split())
_EPITHETS = frozenset(
    """the a an my our your his her his/her their this that dear dearest darling poor old young
    little good sweet oh o ah honourable hon and but then well yes no""".split()
)
_ENDINGS = frozenset("'s ' i i'm i'll i've esq dear darling".split())
_NUMERALS = frozenset("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi".split())
ELDERS = ("mother", "father")
_FORMAL = ("mr", "mrs", "miss")


@dataclass(frozen=True)
class Name:
    """Folded, without accents. A particle is part of the word that follows it: "de griers"."""

    title: str
    parts: tuple[str, ...]


@lru_cache(maxsize=4096)
def name_words(forms: tuple[str, ...], grammar: Grammar = DEFAULT.grammar) -> range:
    """The words of a mention that make up the name itself, without epithets or what follows."""
    start = 0
    while start < len(forms) and not _opens_name(forms, start, grammar):
        if grammar.gloss(forms[start]) in ("of", "who", "with", "in", "and", "'s", "’s") and start:
            return range(0)
        start += 1
    end = start
    while end < len(forms) and _continues_name(forms, start, end, grammar):
        # Whatever stands before "Miss" is no part of the name, even with a capital.
        if grammar.gloss(fold(forms[end])) in _FORMAL and len(forms[end]) > 2:
            start = end
        end += 1
    while end > start and not _is_capital_or_title(forms[end - 1], grammar):
        end -= 1
    return range(start, end)


def parse_name(printed: str, grammar: Grammar = DEFAULT.grammar) -> Name:
    folded = fold(printed).removesuffix("'s").replace("-the-", " ")
    words = [word for word in _split(folded, grammar) if grammar.gloss(word) != "the"]
    before_last = folded.replace("'", "' ").split()[-2:-1]
    is_office = grammar.has_small_titles and list(map(grammar.gloss, before_last)) == ["the"]
    title = ""
    while words and (found := printed_title(words[0], grammar)):
        # In "Mr. King" the second title is the surname, as it is not in "M. le comte".
        if title and len(words) == 1 and not is_office:
            break
        title = title if title and title not in ("reverend", "mr") else found
        words.pop(0)
    # "Madame Durand mère" is "la mère Durand".
    if grammar.has_small_titles and len(words) > 1 and grammar.gloss(words[-1]) in ELDERS:
        title = grammar.gloss(words.pop())
    parts: list[str] = []
    for word in map(unaccented, words):
        if parts and (word in _NUMERALS or parts[-1].split()[-1] in PARTICLES | {"of"}):
            parts[-1] += f" {word}"
        else:
            parts.append(word)
    return Name(title, tuple(parts))


def same_wording(name: str, grammar: Grammar) -> tuple[str, ...]:
    """What "Mme Hélène de Préval" shares with "madame Helene Preval"."""
    words = (word for word in _split(fold(name), grammar) if word not in grammar.articles)
    return tuple(
        (word in grammar.glosses and printed_title(word, grammar)) or unaccented(word)
        for word in words
        if word not in grammar.particles
    )


def _split(folded: str, grammar: Grammar) -> list[str]:
    """A name's words, without the particles that it can do without."""
    words = []
    for word in folded.split():
        elided, apostrophe, rest = word.partition("'")
        is_small = elided + apostrophe in (*grammar.particles, *grammar.articles)
        words.append(rest if is_small else word)
    return [word for word in words if word]


def _is_capital_or_title(form: str, grammar: Grammar) -> bool:
    return form[0].isupper() or bool(grammar.has_small_titles and printed_title(form, grammar))


def _opens_name(forms: Sequence[str], word: int, grammar: Grammar) -> bool:
    folded = grammar.gloss(fold(forms[word]))
    if forms[word][0].isupper():
        # "Young" alone is a surname.
        return folded not in _EPITHETS or (word == len(forms) - 1 and folded in ("young", "little"))
    precedes_name = word + 1 < len(forms) and forms[word + 1][0].isupper()
    if grammar.has_small_titles and folded not in KIN and standard_title(folded):
        return True
    is_particle = folded in PARTICLES or (folded == "of" and fold(forms[word]) in grammar.particles)
    return precedes_name and (folded in KIN or (is_particle and not word) or folded in PARTICLES)


def _continues_name(forms: Sequence[str], start: int, word: int, grammar: Grammar) -> bool:
    folded = grammar.gloss(fold(forms[word]))
    if word == start or fold(forms[word]) in grammar.particles:
        return True
    if grammar.has_small_titles and forms[word].islower():
        # "M. le comte de la Roche", and the "mère" of "Mme Durand mère".
        after_title = all(
            not form.istitle() or printed_title(form, grammar) for form in forms[:word]
        )
        is_title = folded == "the" or standard_title(folded) is not None
        return folded in ELDERS or (is_title and after_title) or folded in PARTICLES
    if folded == "of":
        return word == start + 1 and printed_title(forms[start]) is not None
    if forms[word] == ".":
        return printed_title(forms[word - 1], grammar) is not None or len(forms[word - 1]) == 1
    if forms[word][0].isupper():
        return folded not in _ENDINGS
    is_hyphenated = forms[word - 1] == "-" and "-" in forms[word + 1 : word + 2]
    return folded in PARTICLES or folded == "-" or is_hyphenated
