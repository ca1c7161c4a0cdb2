"""Import a list of characters from a sheet: a name, and perhaps aliases and a gender."""

import ast
import re

from django.contrib.auth.models import User
from django.db import transaction

from analysis.document.names import distinct, fold
from analysis.errors import UserError
from annotations.character_names import clean_name
from annotations.kinds.cast import CastMember, ImportedCast, record_cast
from annotations.labelling.recording import recording
from annotations.models import Answer, Book, Gender
from annotations.permissions import find_or_add_annotator
from annotations.sheets.cells import read_gender
from annotations.sheets.reader import Problems, read_sheet

MOST_CHARACTERS = 5000  # ten times the cast of War and Peace
# "[his] mother|Ann" is no list.
_BRACKETED = re.compile(r"(?s)[\[{](?:\s*['\"]|[^|]*[\]}]$)")


def read_cast(data: bytes) -> list[CastMember]:
    """Return the sheet's characters, or raise an error that names each bad line."""
    rows = read_sheet(data, required=("name",), optional=("aliases", "gender", "book"))
    if len({row["book"] for row in rows} - {""}) > 1:
        raise UserError("The file has the casts of several books; keep the rows of one.")
    if not 0 < len(rows) <= MOST_CHARACTERS:
        raise UserError(f"A cast has 1 to {MOST_CHARACTERS} rows, and this has {len(rows)}.")
    problems = Problems()
    members: dict[str, CastMember] = {}
    for row in rows:
        # PDNC lists the special answers among its characters.
        if row["name"] in Answer.values:
            continue
        with problems.of(row):
            name = clean_name(row["name"])
            aliases = [clean_name(alias) for alias in _aliases(row["aliases"]) if fold(alias)]
            gender = read_gender(row["gender"] or Gender.UNKNOWN)
            member = CastMember(
                name,
                tuple(distinct([name, *aliases])[1:]),
                None if gender == Gender.UNKNOWN else gender,
            )
            if members.setdefault(fold(name), member) != member:
                raise UserError(f"An earlier row is also called {name}; tell the two apart.")
    problems.raise_if_any()
    return list(members.values())


def import_cast(book: Book, data: bytes, *, user: User | str) -> ImportedCast:
    """Import all of a sheet or none of it, in place of any cast that this user imported before."""
    members = read_cast(data)
    with transaction.atomic(), recording(book, find_or_add_annotator(user)) as recorder:
        return record_cast(recorder, members)


def cast_report(result: ImportedCast) -> list[str]:
    """Return the sentences that say what an import of a cast did."""
    return [
        (
            f"Characters added or changed: {result.changed}. Unchanged: {result.unchanged}. "
            f"No longer in the list: {result.dropped}."
        ),
        f"Stored characters merged into a row: {'; '.join(result.merged) or 'none'}.",
        f"Rows that match no stored character: {'; '.join(result.new) or 'none'}.",
    ]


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
