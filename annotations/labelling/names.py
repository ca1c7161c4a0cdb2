"""Find the character that a person means by a name."""

from analysis.errors import UserError
from analysis.names import fold
from annotations.models import Book, Entity
from annotations.models.fields import NAME_LENGTH


def find_character(book: Book, name: str) -> Entity | None:
    """The character of that name, else the only one with that alias.

    Letter case, spacing and the full stop in "Mr." do not matter.
    """
    rows = list(Entity.objects.filter(book=book).values_list("pk", "name", "aliases"))
    key = fold(name)
    matches = (
        [row for row in rows if row[1] == name]
        or [row for row in rows if fold(row[1]) == key]
        or [row for row in rows if key in map(fold, row[2])]
    )
    if len(matches) > 1:
        names = " or ".join(sorted(row[1] for row in matches))
        raise UserError(f"{name!r} could be {names}; give the full name.")
    return Entity.objects.get(pk=matches[0][0]) if matches else None


def find_or_add_character(book: Book, name: str) -> Entity:
    name = clean_name(name)
    return find_character(book, name) or Entity.objects.create(book=book, name=name)


def clean_name(name: str) -> str:
    """The name with single spaces, if it can be a name."""
    name = " ".join(name.split())
    if not name or len(name) > NAME_LENGTH or "\0" in name:
        raise UserError(f"A character's name must be 1 to {NAME_LENGTH} characters of text.")
    return name
