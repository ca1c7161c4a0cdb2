"""Read genders as people type them, and keep a spreadsheet from running text as a formula."""

import re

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

# Excel skips white space and takes full-width signs too. Text that already looks guarded gets
# another apostrophe, so that `unguard` is exact.
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[-=+@－＝＋＠])")


def read_gender(cell: str) -> str:
    """Return the gender that a cell spells, or raise `UserError`."""
    if gender := _SPELLINGS.get(cell.casefold()):
        return gender.value
    raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {cell[:40]!r}.")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _RISKY.match(text) else text


def unguard(cell: str) -> str:
    """Undo `guard` exactly."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
