"""Count related rows inside the query that lists their owners."""

from django.db.models import OuterRef, QuerySet, Subquery

from annotations.compiled import counted


def count_of(rows: QuerySet, owner: str) -> Subquery:
    """How many of `rows` point to the outer row through `owner`.

    Several `Count`s in one query would multiply each other's joins.
    """
    return Subquery(counted(rows.filter(**{owner: OuterRef("pk")})))
