"""Accents, which a file may store apart from their letters, and a typist may leave out."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

_MARKS = "[\u0300-\u036f]+"


def unaccented(text: str) -> str:
    return text if text.isascii() else re.sub(_MARKS, "", unicodedata.normalize("NFD", text))


def composed(text: str) -> tuple[str, NDArray[np.int32]] | None:
    """The text with its accents joined to their letters, and each of its offsets in the original.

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
