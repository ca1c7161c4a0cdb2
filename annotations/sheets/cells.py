"""Keep a spreadsheet from running text as a formula, in a way that an import can undo."""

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


def read_gender(cell: str) -> str:
    if gender := _SPELLINGS.get(cell.casefold()):
        return gender.value
    raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {cell[:40]!r}.")


# Excel skips white space and takes full-width signs too. Text that already looks guarded gets
# another apostrophe, so that `unguard` is exact.
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[-=+@－＝＋＠])")


def guard(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
