"""The characters of whom a user may know: not one whom only somebody else's blind label names."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from analysis.errors import UserError
from annotations.labelling.names import clean_name, find_character
from annotations.models import Book, Entity
from annotations.models.team import IS_BLIND
from annotations.nearby import present_entities


def known_entities(book: Book, user: User) -> QuerySet[Entity]:
    """The listed ones, and those named by a blind label that this user may see."""
    named = book.labels.filter(IS_BLIND).visible_to(user).standing().values("value_entity")
    return book.entities.filter(Q(is_listed=True) | Q(pk__in=named, merged_into=None))


def known_character(book: Book, meant: int | str, user: User) -> Entity:
    """By id, name or alias, following merges."""
    if isinstance(meant, str):
        found = find_character(book, clean_name(meant))
        found = found and (found.merged_into or found)
    else:
        found = present_entities(book, [meant]).get(meant) if 0 < meant < 2**63 else None
    # A rerun may drop one of the model's own finds, who is no secret, while a page offers their id.
    was_found = found and isinstance(meant, int) and found.anchor_names
    if found and (found.is_listed or was_found or known_entities(book, user).contains(found)):
        return found
    raise UserError(f"The cast of {book} has no character {meant!r}.")
