"""Compare names as people write them."""

import unicodedata

_SPELLINGS = str.maketrans({"’": "'", ".": " ", "_": " "})


def fold(name: str) -> str:
    """The form that all spellings of one name share: "MR.  O’Hara" gives "mr o'hara"."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().translate(_SPELLINGS).split())
