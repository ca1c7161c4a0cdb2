"""Find a character without giving away one whom only somebody else's blind label names."""

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.labelling.names import clean_name, find_character
from annotations.models import Book, Entity


def known_character(book: Book, meant: int | str, user: User) -> Entity:
    """By id, name or alias, following merges."""
    if isinstance(meant, str):
        found = find_character(book, clean_name(meant))
    else:
        found = book.entities.filter(pk=meant).first()
    found = found and (found.merged_into or found)
    if found and (found.is_listed or found.named_by.visible_to(user).standing().exists()):
        return found
    raise UserError(f"The cast of {book} has no character {meant!r}.")
