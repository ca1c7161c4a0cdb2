"""Compare names as people write them."""

import re
import unicodedata
from collections.abc import Iterable

_SPELLINGS = str.maketrans({"’": "'", ".": " ", "_": " "})


def fold(name: str) -> str:
    """The form that all spellings of one name share: "MR.  O’Hara" gives "mr o'hara"."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().translate(_SPELLINGS).split())


def spelled(printed: str) -> str:
    """On one line and without the marks of italics, even if a line ends at its hyphen."""
    return " ".join(re.sub(r"(?<=\w-)\s*\n\s*", "", printed).replace("_", "").split())


def distinct(names: Iterable[str]) -> list[str]:
    """The first spelling of each name, in order."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fold(name), name)
    return list(first.values())
