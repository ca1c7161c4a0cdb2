"""A list of a book's characters: a name, and perhaps aliases and a gender."""

import ast
import re
from dataclasses import dataclass

from analysis.document.names import distinct, fold
from analysis.errors import UserError
from annotations.labelling.names import clean_name
from annotations.models import Answer, Gender
from annotations.sheets.genders import read_gender
from annotations.sheets.problems import Problems
from annotations.sheets.reader import read_sheet

MOST_CHARACTERS = 5000  # ten times the cast of War and Peace
# "[his] mother|Ann" is no list.
_BRACKETED = re.compile(r"(?s)[\[{](?:\s*['\"]|[^|]*[\]}]$)")


@dataclass(frozen=True)
class Member:
    name: str
    aliases: tuple[str, ...]
    gender: str | None


def read_cast(data: bytes) -> list[Member]:
    rows = read_sheet(data, required=("name",), optional=("aliases", "gender", "book"))
    if len({row["book"] for row in rows} - {""}) > 1:
        raise UserError("The file has the casts of several books; keep the rows of one.")
    if not 0 < len(rows) <= MOST_CHARACTERS:
        raise UserError(f"A cast has 1 to {MOST_CHARACTERS} rows, and this has {len(rows)}.")
    problems = Problems()
    members: dict[str, Member] = {}
    for row in rows:
        # PDNC lists the special answers among its characters.
        if row["name"] in Answer.values:
            continue
        with problems.of(row):
            name = clean_name(row["name"])
            aliases = [clean_name(alias) for alias in _aliases(row["aliases"]) if fold(alias)]
            gender = read_gender(row["gender"] or Gender.UNKNOWN)
            member = Member(
                name,
                tuple(distinct([name, *aliases])[1:]),
                None if gender == Gender.UNKNOWN else gender,
            )
            if members.setdefault(fold(name), member) != member:
                raise UserError(f"An earlier row is also called {name}; tell the two apart.")
    problems.raise_if_any()
    return list(members.values())


def _aliases(cell: str) -> list[str]:
    """Divided by | or ;, or a list or set as Python prints it."""
    if cell == "set()":
        return []
    if not _BRACKETED.match(cell):
        return re.split("[|;]", cell)
    try:
        names = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        names = None
    if not isinstance(names, list | set | dict) or not all(isinstance(one, str) for one in names):
        raise UserError("Aliases in brackets must be quoted, as in ['Tom', 'Mr. Grey'].")
    return sorted(names) if isinstance(names, set) else list(names)
