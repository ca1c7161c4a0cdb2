"""Keep a spreadsheet from running text as a formula, in a way that an import can undo."""

import re

# Excel skips white space and takes full-width signs too. Text that already looks guarded gets
# another apostrophe, so that `unguard` is exact.
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[-=+@－＝＋＠])")


def guard(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
