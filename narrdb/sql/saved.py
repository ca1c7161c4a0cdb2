"""Find and keep queries by name."""

from copy import copy

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.actions.queries import save_query
from annotations.languages import usual_language
from annotations.models import SavedQuery
from narrdb.sql.examples import EXAMPLES
from narrdb.sql.statements import Values, parse


def find_query(slug: str) -> SavedQuery:
    is_storable = slug.isascii() and slug.isprintable()
    found = SavedQuery.objects.filter(slug=slug).first() if is_storable else None
    if found:
        return found
    if slug in EXAMPLES:
        return _in_the_librarys_language(EXAMPLES[slug])
    raise UserError(f"There is no saved query {slug!r}.")


def _in_the_librarys_language(example: SavedQuery) -> SavedQuery:
    if "language" in example.parameters:
        example = copy(example)
        example.parameters = {**example.parameters, "language": usual_language()}
    return example


def asked(sql: str | None, saved: str | None, values: Values) -> tuple[str, Values]:
    """The text and the values to run: a saved query's own values fill in for those not given."""
    if sql is not None and saved is None:
        return sql, values
    if saved is not None and sql is None:
        query = find_query(saved)
        return query.sql, {**query.parameters, **values}
    raise UserError("Give either a query (sql) or a saved query's slug (saved).")


def save(title: str, sql: str, values: Values, *, description: str, user: User) -> SavedQuery:
    parse(sql).check(values)
    return save_query(title, sql, values, description=description, user=user, taken=EXAMPLES)
