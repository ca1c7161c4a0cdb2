"""Normalise names and accents, so that the spellings of one name compare equal."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analysis.document.spans import readable

_MARKS = "[\u0300-\u036f]+"
_SLUG_STEM = 70  # leaves room for a number that tells two books of one title apart
# These are no base letter with an accent, so removing accents would drop them.
SPELT_OUT = str.maketrans({"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l"})
_SPELLINGS = str.maketrans({"’": "'", ".": " ", "_": " "})
_LONGEST_QUALIFIER = 60
LONGEST_NAME = 200  # characters, as in the database


def unaccented(text: str) -> str:
    return text if text.isascii() else re.sub(_MARKS, "", unicodedata.normalize("NFD", text))


def composed(text: str) -> tuple[str, NDArray[np.int32]] | None:
    """Return the text with composed accents, and each of its offsets in the original.

    None if there is nothing to join.
    """
    dropped: list[int] = []

    def join(match: re.Match[str]) -> str:
        joined = min(unicodedata.normalize("NFC", match[0]), match[0], key=len)
        dropped.extend(range(match.start() + len(joined), match.end()))
        return joined

    whole = re.sub(rf"\w{_MARKS}", join, text) if re.search(_MARKS, text) else text
    return (
        (whole, np.delete(np.arange(len(text) + 1, dtype=np.int32), dropped)) if dropped else None
    )


def fold(name: str) -> str:
    """Return the form that all spellings of one name share: "MR.  O’Hara" gives "mr o'hara"."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().translate(_SPELLINGS).split())


def spelled(printed: str) -> str:
    """Return the name on one line and without italics' marks, even if a line ends at its hyphen."""
    return " ".join(re.sub(r"(?<=\w-)\s*\n\s*", "", readable(printed)).replace("_", "").split())


def distinct(names: Iterable[str]) -> list[str]:
    """Return the first spelling of each name, in order."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fold(name), name)
    return list(first.values())


def unique_name(name: str, taken: set[str]) -> str:
    """The name, numbered if its fold is among those taken, to which it is then added."""
    candidate, number = name[:LONGEST_NAME], 1
    while fold(candidate) in taken:
        number += 1
        suffix = f" ({number})"
        candidate = name[: LONGEST_NAME - len(suffix)] + suffix
    taken.add(fold(candidate))
    return candidate


def qualified(name: str, work: str) -> str:
    """Return the name with a work's title after it, which tells it from a namesake's."""
    return f"{name} ({re.sub('[()]', '', work)[:_LONGEST_QUALIFIER]})"


def unqualified(name: str) -> str:
    """Return the name without the brackets that tell it from a namesake's."""
    return re.sub(r"(?<=\S)(?: \([^()]*\))+\Z", "", name)


def slug_of(title: str) -> str:
    """Return the title as a slug in ASCII: "Un cœur simple" gives un-coeur-simple."""
    letters = unicodedata.normalize("NFKD", title.lower().translate(SPELT_OUT))
    kept = re.sub(r"[^\w\s-]", "", letters.encode("ascii", "ignore").decode().lower())
    return re.sub(r"[-\s]+", "-", kept).strip("-_")


def book_slug(title: str) -> str:
    """Return the slug that a book gets unless another book has it."""
    return slug_of(title)[:_SLUG_STEM].strip("-") or "book"
