"""Genders as people type them."""

from analysis.errors import UserError
from annotations.models import Gender

_SPELLINGS = {
    **{gender.value: gender for gender in Gender},
    "f": Gender.FEMALE,
    "woman": Gender.FEMALE,
    "m": Gender.MALE,
    "man": Gender.MALE,
    **dict.fromkeys(("u", "x", "?", "n/a", "#n/a", "na"), Gender.UNKNOWN),
}


def read_gender(cell: str) -> str:
    if gender := _SPELLINGS.get(cell.casefold()):
        return gender.value
    raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {cell[:40]!r}.")
