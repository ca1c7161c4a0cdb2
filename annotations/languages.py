"""The languages with models that the library holds, and the one meant when none is named."""

from typing import Any

from django.db.models import QuerySet

from analysis.errors import UserError
from analysis.languages import DEFAULT, LANGUAGES, PROFILES, profile
from annotations.models import Book


def languages_of(books: QuerySet[Book]) -> list[str]:
    """In the order of the profiles."""
    held = set(books.order_by().values_list("language", flat=True).distinct())
    return [code for code in LANGUAGES if code in held]


def library_languages() -> list[str]:
    return languages_of(Book.objects.all()) or [DEFAULT.code]


def usual_language() -> str:
    """The first that the user's own books have. The sample story is no sign of what they study."""
    return next(iter(languages_of(Book.objects.filter(is_sample=False))), DEFAULT.code)


def chosen_language(given: str | None) -> str:
    """The code of a language that has models."""
    return profile(given.strip().lower()).code if given else usual_language()


def in_one_language(named: QuerySet[Any], given: str) -> QuerySet[Any]:
    """Of the rows that share a name. The language may be left out if only one has the name."""
    if given:
        return named.filter(language=chosen_language(given))
    if len(codes := list(named.values_list("language", flat=True))) > 1:
        raise UserError(f"Several languages have that name; give one of {', '.join(codes)}.")
    return named


def language_name(code: str) -> str:
    return PROFILES[code].name if code in PROFILES else code
