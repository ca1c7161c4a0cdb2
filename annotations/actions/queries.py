"""Keep and remove saved queries. Whoever can read may save one, and everybody sees it."""

from collections.abc import Container, Mapping
from itertools import chain, count

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from analysis.document.names import slug_of
from analysis.errors import UserError
from annotations.models import SavedQuery
from annotations.models.fields import NAME_LENGTH
from annotations.models.web import LONGEST_DESCRIPTION

_SLUG_LENGTH = 60  # short enough to cite


def save_query(
    title: str,
    sql: str,
    parameters: Mapping[str, str | None],
    *,
    description: str,
    user: User,
    taken: Container[str] = (),
) -> SavedQuery:
    """Save a query under a slug that is not `taken`. Saving the same one twice keeps it once."""
    title, description = " ".join(title.split()), description.strip()
    if not 0 < len(title) <= NAME_LENGTH or "\0" in title:
        raise UserError(f"Give the query a title of 1 to {NAME_LENGTH} characters.")
    if len(description) > LONGEST_DESCRIPTION or "\0" in description:
        raise UserError(f"A description is text of at most {LONGEST_DESCRIPTION:,} characters.")
    fields: dict[str, object] = {"title": title, "description": description, "sql": sql}
    fields |= {"parameters": dict(parameters), "user_id": user.pk}
    stem = slug_of(title)[:_SLUG_LENGTH].strip("-") or "query"
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    stored = (
        SavedQuery.objects.get_or_create(slug=slug, defaults=fields)[0]
        for slug in slugs
        if slug not in taken
    )
    return next(one for one in stored if all(getattr(one, key) == fields[key] for key in fields))


def may_delete(query: SavedQuery, user: User) -> bool:
    is_allowed = query.user_id == user.pk or user.has_perm("annotations.curate")
    return query.pk is not None and is_allowed


def delete_query(query: SavedQuery, *, user: User) -> None:
    if not may_delete(query, user):
        raise PermissionDenied("Only a saved query's author or a curator may delete it.")
    query.delete()
