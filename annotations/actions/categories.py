"""Define and remove the categories of story structure, which reruns every book."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.actions.books import retry_all
from annotations.kinds.structure import categories, category_name
from annotations.languages import chosen_language, in_one_language
from annotations.models import Category
from annotations.permissions import require

MOST_CATEGORIES = 11  # none, and as many as colours can tell apart
MOST_EXAMPLES = 100
LONGEST_EXAMPLE = 1000  # characters


def define_category(
    name: str, examples: Sequence[str], *, language: str = "", user: User | None = None
) -> Category:
    """Store a category's examples for one language, in place of any that it has."""
    require(user, "curate")
    name, language = category_name(name), chosen_language(language)
    if not 0 < len(examples) <= MOST_EXAMPLES:
        raise UserError(f"Give 1 to {MOST_EXAMPLES} example sentences, one on each line.")
    if max(map(len, examples)) > LONGEST_EXAMPLE:
        raise UserError(f"An example may have at most {LONGEST_EXAMPLE:,} characters.")
    if len({*categories(language), name}) > MOST_CATEGORIES:
        raise UserError(f"There can be {MOST_CATEGORIES} categories; remove one first.")
    category, _ = Category.objects.update_or_create(
        name=name, language=language, defaults={"examples": examples}
    )
    retry_all()
    return category


def remove_category(name: str, *, language: str = "", user: User | None = None) -> None:
    """Remove a category, keeping its labels. A built-in one gets its own examples back."""
    require(user, "curate")
    named = in_one_language(Category.objects.filter(name=category_name(name)), language)
    if not named.delete()[0]:
        raise UserError(f"Nobody has defined a category {name!r}.")
    retry_all()
