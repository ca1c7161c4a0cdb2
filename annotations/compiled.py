"""Queries whose SQL is written once, for the requests that a keystroke waits for.

Django takes several times longer to turn a small queryset into SQL than PostgreSQL takes to run it.
Without this module, saving a speaker and showing the next turn of the sample story takes about
twice the CPU time (`narrdb.benchmarks.workbench` times that step).

`Query.sql_with_params` is not part of Django's documented interface. So it is called only here,
pyproject.toml bounds Django's version, and a test compares the rows with the plain querysets'.
"""

from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import connection, models

Row = TypeVar("Row", bound=models.Model)


class Slot(models.Expression):
    """Stands for the argument at one position until the query is run."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=models.Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def each(numbers: Slot) -> models.Func:
    """Return the subquery for `__in`, where the argument is a list of whole numbers."""
    return models.Func(numbers, template="(SELECT unnest(%(expressions)s::bigint[]))")


def compiled(build: Callable[..., models.QuerySet[Row]]) -> Callable[..., list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    `build` gets a `Slot` for each positional argument, and is called once for each set of keyword
    arguments. It may annotate and defer, but not select or prefetch related rows.
    """

    @cache
    def written(slots: int, **shape: Hashable) -> tuple[type[Row], str, tuple[Any, ...]]:
        rows = build(*map(Slot, range(slots)), **shape)
        return rows.model, *rows.query.sql_with_params()

    @wraps(build)
    def run(*values: Any, **shape: Hashable) -> list[Row]:
        model, sql, parameters = written(len(values), **shape)
        return list(models.QuerySet(model).raw(sql, _filled(parameters, values)))

    return run


def compiled_values(build: Callable[..., models.QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Like `compiled`, for a `values_list` of numbers and texts. Every row is a tuple."""

    @cache
    def written(slots: int, **shape: Hashable) -> tuple[str, tuple[Any, ...]]:
        return build(*map(Slot, range(slots)), **shape).query.sql_with_params()

    @wraps(build)
    def run(*values: Any, **shape: Hashable) -> list[Any]:
        sql, parameters = written(len(values), **shape)
        with connection.cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values))
            return list(cursor.fetchall())

    return run


def counted(rows: models.QuerySet[Any], *, distinct: str = "") -> models.QuerySet[Any, Any]:
    """Return `count()` as a queryset of one row, which can be compiled or be part of another."""
    template = "COUNT(DISTINCT %(expressions)s)" if distinct else "COUNT(%(expressions)s)"
    count = models.Func(distinct or "pk", template=template, output_field=models.IntegerField())
    return rows.order_by().values_list(count)


def count_of(rows: models.QuerySet[Any], owner: str) -> models.Subquery:
    """How many of `rows` point to the outer row through `owner`.

    Several `Count`s in one query would multiply each other's joins.
    """
    return models.Subquery(counted(rows.filter(**{owner: models.OuterRef("pk")})))


def _filled(parameters: tuple[Any, ...], values: tuple[Any, ...]) -> list[Any]:
    return [values[one.position] if isinstance(one, Slot) else one for one in parameters]
