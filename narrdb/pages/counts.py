"""Count related rows inside the query that lists their owners."""

from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery


def count_of(rows: QuerySet, owner: str) -> Subquery:
    """How many of `rows` point to the outer row through `owner`.

    Several `Count`s in one query would multiply each other's joins.
    """
    owned = rows.filter(**{owner: OuterRef("pk")}).order_by()
    return Subquery(owned.values(count=Func("pk", function="COUNT", output_field=IntegerField())))
