"""The words attached to a mention, in a text that takes a quarter of the room of their JSON.

Each word is a code, its offset, its length and its lemma. The code is the place of its role in
`ROLES`, plus the number of roles if the word is negated.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import models

ROLES = ("agent", "patient", "adjective", "possession")
# ASCII's record separator and unit separator.
BETWEEN_WORDS, BETWEEN_PARTS = "\x1e", "\x1f"
_BLANKED = str.maketrans(BETWEEN_WORDS + BETWEEN_PARTS, "  ")


def packed(words: Iterable[Sequence[Any]]) -> str:
    """Each word is a role, a lemma, a start and an end, and perhaps whether it is negated."""
    return BETWEEN_WORDS.join(
        BETWEEN_PARTS.join(
            (
                str(ROLES.index(role) + len(ROLES) * any(is_negated)),
                str(start),
                str(end - start),
                lemma.translate(_BLANKED),
            )
        )
        for role, lemma, start, end, *is_negated in words
    )


def unpacked(text: str) -> list[list[Any]]:
    """Only a negated word has a fifth item."""
    words = []
    for word in filter(None, text.split(BETWEEN_WORDS)):
        code, start, length, lemma = word.split(BETWEEN_PARTS)
        is_negated, role = divmod(int(code), len(ROLES))
        words.append(
            [ROLES[role], lemma, int(start), int(start) + int(length)] + [True] * is_negated
        )
    return words


class AttachedWordsField(models.Field):
    """In Python, its value is as `unpacked` gives it."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> list[list[Any]] | None:
        return None if value is None else unpacked(value)

    def to_python(self, value: Any) -> Any:
        return unpacked(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else packed(self.to_python(value))
