"""Authors' names, as libraries and title pages write them."""

import re
import unicodedata

from analysis.document.gender import word_femaleness
from analysis.document.person_names import english_title, usual_femaleness
from analysis.languages import profile
from analysis.readers.document import one_line
from annotations.models.fields import NAME_LENGTH, Gender

_ENGLISH = profile("en").grammar  # a catalogue gives no language for its authors
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# The catalogue lists translators and illustrators among the authors, with the role in brackets.
_ROLE = re.compile(
    r"\[(?!author\]|pseud|dubious|.*(?:edition|version))[^\[\]\d]*\]$", re.IGNORECASE
)
_BORN = re.compile(r"[,(] ?(?:ca?\. ?)?(\d{1,4})\??( BCE?)? ?[-–]")
_SUFFIX = re.compile(r"(?:jr|sr|jun|ii|iii|iv|fils|père|esq|pseud)\.?", re.IGNORECASE)
_AND = re.compile(r" (?:and|&) ")
_WORD = re.compile(r"[^\W_]+")
_NOBODY = {"", "anonymous", "anon", "unknown", "various", "n a", "na"}


def split_names(text: str) -> list[str]:
    """Return each author in a cell or a byline, as written, less those with another role."""
    listed = (one_line(name) for name in re.split(r"[;|\n]", text))
    return [name for each in listed if each and not _ROLE.search(each) for name in _joint(each)]


def display_name(written: str) -> str:
    """Return "Horatio Alger, Jr." for "Alger, Horatio, Jr., 1832-1899"."""
    parts = [one_line(part) for part in _ASIDE.sub("", written).split(",")]
    parts = [part for part in parts if part and not any(map(str.isdigit, part))]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    if not (parts := [part for part in parts if part not in suffixes]):
        return written[:NAME_LENGTH]
    surname, given, further = parts[0], " ".join(parts[1:2]), parts[2:]
    titles = [part for part in further if english_title(part)]
    name = " ".join([*titles, given.removesuffix(f" {surname}"), surname])
    return ", ".join([one_line(name), *suffixes])[:NAME_LENGTH]


def plain_words(text: str) -> str:
    """Return the words without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(_WORD.findall("".join(c for c in letters if not unicodedata.combining(c))))


def name_key(written: str) -> str:
    """Return a key that is the same for "Alcott, Louisa May" and "Louisa May Alcott".

    A title counts only before a bare surname or for a wife, since "Mrs. Henry Wood" is not Henry
    Wood.
    """
    words = plain_words(display_name(written)).split()
    while len(words) > 2 and english_title(words[0]) in ("sir", "dr", "mr", "miss", "reverend"):
        del words[0]
    return " ".join(words)


def may_be_one(first: str, second: str) -> bool:
    """Whether two sources on one book mean the same person, as "Verne" and "Jules Verne" do."""
    shorter, longer = sorted((set(name_key(name).split()) for name in (first, second)), key=len)
    return shorter <= longer


def may_be_same_author(first_key: str, second_key: str) -> bool:
    """Whether two books' bylines may name one person, as E. M. Forster and Edward Forster do."""
    (*first, surname), (*second, other_surname) = first_key.split(), second_key.split()
    given = (names[bool(names and english_title(names[0])) :] for names in (first, second))
    return surname == other_surname and all(
        one == other or (one[0] == other[0] and min(len(one), len(other)) == 1)
        for one, other in zip(*given, strict=False)
    )


def is_somebody(written: str) -> bool:
    return name_key(written) not in _NOBODY


def birth_year(written: str) -> int | None:
    """Return the year of birth in the dates after a name, negative before the common era."""
    if match := _BORN.search(written):
        return -int(match[1]) if match[2] else int(match[1])
    return None


def infer_gender(written: str) -> str:
    """Return the gender that a title or the first name suggests. A surname says nothing."""
    before_surname = display_name(written).partition(",")[0].split()[:-1]
    # An initial M. is not Monsieur.
    words = [word for word in map(plain_words, before_surname) if len(word) > 1]
    titles = [title for word in words if (title := english_title(word))]
    spelled_out = plain_words(written.partition("(")[2]).split() if "," in written else []
    given = [
        *filter(str.isalpha, spelled_out),
        *(word for word in words if not english_title(word)),
    ]
    signs = [*map(word_femaleness, titles), *(usual_femaleness(w, _ENGLISH) for w in given[:1])]
    femaleness = next((sign for sign in signs if sign in (0, 1)), None)
    if femaleness is None:
        return Gender.UNKNOWN
    return Gender.FEMALE if femaleness else Gender.MALE


def _joint(text: str) -> list[str]:
    """Only whole names are parted, so "Charles and Mary Lamb" stays as it is."""
    names = _AND.split(text)
    if len(names) > 1 and all(" " in name for name in names):
        return [name for each in names for name in _joint(each.strip(" ,"))]
    names = text.split(", ")
    firsts = [name.partition(" ")[0].casefold() for name in names if " " in name]
    if len(firsts) == len(names) and all(
        usual_femaleness(word, _ENGLISH) is not None for word in firsts
    ):
        return names
    return [text]
