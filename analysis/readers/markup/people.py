"""Authors as the headers of files write them."""

import re
from collections.abc import Sequence

from analysis.readers.document import Author

_ASIDE = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]|,? \d{3,4}\??[-–].*")
_BIRTH = re.compile(r"(?<!\d)(\d{3,4})\?? ?[-–]")
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|fils|père)\.?", re.IGNORECASE)


def author_from(entry: str) -> Author:
    """`Carroll, Lewis [pseud.] (1832-1898).` is Lewis Carroll, born in 1832."""
    birth = _BIRTH.search(entry)
    name = " ".join(_ASIDE.sub(" ", entry).split()).removesuffix(" .").strip(" ,")
    surname, _, rest = (part.strip() for part in name.partition(","))
    forenames, _, style = (part.strip() for part in rest.partition(","))
    if forenames and not _SUFFIX.fullmatch(forenames):
        name = f"{forenames} {surname}" + (f", {style}" if style else "")
    return Author(name or entry, int(birth[1]) if birth else None)


def by_line(authors: Sequence[Author]) -> str:
    return " and ".join(author.name for author in authors)
