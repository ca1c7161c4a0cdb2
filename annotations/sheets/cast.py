"""A list of a book's characters: name, aliases joined by |, and gender."""

from dataclasses import dataclass

from analysis.errors import UserError
from analysis.names import distinct, fold
from annotations.labelling.names import clean_name
from annotations.models import Gender
from annotations.sheets.genders import read_gender
from annotations.sheets.problems import Problems
from annotations.sheets.reader import read_sheet

MOST_CHARACTERS = 5000  # ten times the cast of War and Peace


@dataclass(frozen=True)
class Member:
    name: str
    aliases: tuple[str, ...]
    gender: str | None


def read_cast(data: bytes) -> list[Member]:
    rows = read_sheet(data, required=("name", "aliases", "gender"))
    if not 0 < len(rows) <= MOST_CHARACTERS:
        raise UserError(f"A cast has 1 to {MOST_CHARACTERS} rows, and this has {len(rows)}.")
    problems = Problems()
    members: dict[str, Member] = {}
    for row in rows:
        with problems.of(row):
            name = clean_name(row["name"])
            aliases = [clean_name(alias) for alias in row["aliases"].split("|") if fold(alias)]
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
