"""Find the character that a person means by a name."""

from analysis.errors import UserError
from analysis.names import fold
from annotations.models import Book, Entity
from annotations.models.fields import NAME_LENGTH
from annotations.spelling import plain


def find_character(book: Book, name: str) -> Entity | None:
    """The character of that name, following merges; else the only one with that alias.

    Letter case, spacing and the full stop in "Mr." do not matter, and accents may be left out.
    """
    key = fold(name)
    rows = Entity.objects.filter(book=book).only("name", "aliases", "is_listed", "merged_into")
    listed = {row.pk: row for row in rows if row.is_listed}
    namesakes = [row for row in rows if fold(row.name) == key]
    matches = (
        [row.pk for row in namesakes if row.is_listed]
        or [row.merged_into_id for row in namesakes if row.merged_into_id][-1:]
        or [pk for pk, row in listed.items() if key in map(fold, row.aliases)]
        or [row.pk for row in namesakes][-1:]
        or [pk for pk, row in listed.items() if key == plain(row.name)]
        or [pk for pk, row in listed.items() if key in map(plain, row.aliases)]
    )
    if len(matches) > 1:
        names = " or ".join(sorted(listed[pk].name for pk in matches))
        raise UserError(f"{name!r} could be {names}; give the full name.")
    return Entity.objects.get(pk=matches[0]) if matches else None


def find_or_add_character(book: Book, name: str) -> Entity:
    name = clean_name(name)
    return find_character(book, name) or add_character(book, name)


def add_character(book: Book, name: str) -> Entity:
    """They are listed once a label names them."""
    return Entity.objects.create(book=book, name=name, original_name=name, is_listed=False)


def clean_name(name: str) -> str:
    """The name with single spaces, if it can be a name."""
    name = " ".join(name.split())
    if not fold(name) or len(name) > NAME_LENGTH or "\0" in name:
        raise UserError(f"A character's name must be 1 to {NAME_LENGTH} characters of text.")
    return name
