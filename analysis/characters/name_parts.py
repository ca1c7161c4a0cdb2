"""Take a name apart: "poor Mrs. John Grey's" is the title "mrs" and the parts "john", "grey"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from analysis.characters.titles import KIN, printed_title, standard_title
from analysis.names import fold

PARTICLES = frozenset("de du des la le van von der den di da del della st".split())
_EPITHETS = frozenset(
    """the a an my our your his her their this that dear dearest darling poor old young
    little good sweet oh o ah honourable hon and but then well yes no""".split()
)
_ENDINGS = frozenset("'s ' i i'm i'll i've esq dear darling".split())
_NUMERALS = frozenset("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi".split())
_FORMAL = ("mr", "mrs", "miss")


@dataclass(frozen=True)
class Name:
    """Folded. A particle is part of the word that follows it: "de griers"."""

    title: str
    parts: tuple[str, ...]


@lru_cache(maxsize=4096)
def name_words(forms: tuple[str, ...]) -> range:
    """The words of a mention that make up the name itself, without epithets or what follows."""
    start = 0
    while start < len(forms) and not _opens_name(forms, start):
        if forms[start].lower() in ("of", "who", "with", "in", "and", "'s", "’s") and start:
            return range(0)
        start += 1
    end = start
    while end < len(forms) and _continues_name(forms, start, end):
        # Whatever stands before "Miss" is no part of the name, even with a capital.
        if fold(forms[end]) in _FORMAL:
            start = end
        end += 1
    while end > start and not forms[end - 1][0].isupper():
        end -= 1
    return range(start, end)


def parse_name(printed: str) -> Name:
    folded = fold(printed).removesuffix("'s").replace("-the-", " ")
    words = [word for word in folded.split() if word != "the"]
    title = ""
    while words and (found := standard_title(words[0])):
        # In "Mr. King" the second title is the surname.
        if title and len(words) == 1:
            break
        title = title if title and title not in ("reverend", "mr") else found
        words.pop(0)
    parts: list[str] = []
    for word in words:
        if parts and (word in _NUMERALS or parts[-1].split()[-1] in PARTICLES | {"of"}):
            parts[-1] += f" {word}"
        else:
            parts.append(word)
    return Name(title, tuple(parts))


def _opens_name(forms: Sequence[str], word: int) -> bool:
    folded = fold(forms[word])
    if forms[word][0].isupper():
        # "Young" alone is a surname.
        return folded not in _EPITHETS or (word == len(forms) - 1 and folded in ("young", "little"))
    precedes_name = word + 1 < len(forms) and forms[word + 1][0].isupper()
    return precedes_name and (folded in KIN or folded in PARTICLES)


def _continues_name(forms: Sequence[str], start: int, word: int) -> bool:
    folded = fold(forms[word])
    if word == start:
        return True
    if folded == "of":
        return word == start + 1 and printed_title(forms[start]) is not None
    if forms[word] == ".":
        return printed_title(forms[word - 1]) is not None or len(forms[word - 1]) == 1
    if forms[word][0].isupper():
        return folded not in _ENDINGS
    is_hyphenated = forms[word - 1] == "-" and "-" in forms[word + 1 : word + 2]
    return folded in PARTICLES or folded == "-" or is_hyphenated
