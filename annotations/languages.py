"""The languages with models that the library holds, and the one meant when none is named."""

from typing import Any

from django.db.models import QuerySet

from analysis.errors import UserError
from analysis.languages import DEFAULT, LANGUAGES, PROFILES, profile
from annotations.models import Book


def languages_of(books: QuerySet[Book]) -> list[str]:
    """Return the codes of these books' languages that have models, in the profiles' order."""
    held = set(books.order_by().values_list("language", flat=True).distinct())
    return [code for code in LANGUAGES if code in held]


def library_languages() -> list[str]:
    """Return the library's languages that have models, or else the default one."""
    return languages_of(Book.objects.all()) or [DEFAULT.code]


def usual_language() -> str:
    """Return the first language of the user's own books, leaving out the sample story."""
    return next(iter(languages_of(Book.objects.filter(is_sample=False))), DEFAULT.code)


def chosen_language(given: str | None) -> str:
    """Return the code of the given language, which must have models, or else the usual one."""
    return profile(given.strip().lower()).code if given else usual_language()


def in_one_language(named: QuerySet[Any], given: str) -> QuerySet[Any]:
    """Narrow rows that share a name to one language, which may be left out if there is one."""
    if given:
        return named.filter(language=chosen_language(given))
    if len(codes := list(named.values_list("language", flat=True))) > 1:
        raise UserError(f"Several languages have that name; give one of {', '.join(codes)}.")
    return named


def language_name(code: str) -> str:
    """Return the language's English name, or its code if it has no profile."""
    return PROFILES[code].name if code in PROFILES else code
