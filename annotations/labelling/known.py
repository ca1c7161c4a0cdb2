"""The characters of whom a user may know: not one whom only somebody else's blind label names."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from analysis.errors import UserError
from annotations.labelling.names import MOST_SUGGESTIONS, clean_name, find_character, search_names
from annotations.models import Book, Entity
from annotations.models.team import IS_BLIND
from annotations.nearby import present_entities


def known_entities(book: Book, user: User) -> QuerySet[Entity]:
    """The listed ones, and those named by the user's own labels or by blind ones that they see."""
    labels = book.labels.filter(IS_BLIND | Q(user=user)).visible_to(user)
    named = labels.standing().values("value_entity")
    return book.entities.filter(Q(is_listed=True) | Q(pk__in=named, merged_into=None))


def known_character(book: Book, meant: int | str, user: User) -> Entity:
    """By id, name or alias, following merges."""
    if isinstance(meant, str):
        found = find_character(book, clean_name(meant))
    else:
        found = present_entities(book, [meant]).get(meant) if 0 < meant < 2**63 else None
    # A rerun may drop one of the model's own finds, who is no secret, while a page offers their id.
    was_found = found and isinstance(meant, int) and found.anchor_names
    if found and (found.is_listed or was_found or known_entities(book, user).contains(found)):
        return found
    similar = search_names(meant, known_entities(book, user)) if isinstance(meant, str) else []
    advice = f" Did you mean {' or '.join(map(str, similar[:MOST_SUGGESTIONS]))}?" * bool(similar)
    raise UserError(f"The cast of {book} has no character {meant!r}.{advice}")
