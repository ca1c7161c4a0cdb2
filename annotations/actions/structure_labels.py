"""Record the part that a passage plays and a story's concept, and define the categories."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.structure.concept import CONCEPTS
from annotations.actions.books import retry_all
from annotations.actions.changing import require
from annotations.actions.recording import recording
from annotations.actions.spans import check_span, glimpse
from annotations.labelling.structure import categories, category_name
from annotations.languages import chosen_language, in_one_language
from annotations.models import Book, Category, Label

MOST_CATEGORIES = 11  # none, and as many as colours can tell apart
MOST_EXAMPLES = 100
LONGEST_EXAMPLE = 1000  # characters


def label_structure(book: Book, span: Span, category: str, *, user: User) -> Label:
    """Of the segment that the span overlaps most."""
    with recording(book, user) as recorder:
        check_span(book, span)
        if (name := category_name(category)) not in (known := categories(book.language)):
            raise UserError(f"A category is one of {', '.join(known)}, not {name!r}.")
        near = book.segments.filter(start_char__lt=span.end, end_char__gt=span.start)
        if not (segment := max(near, key=lambda one: span.overlap(one.span), default=None)):
            raise UserError("There is no segment at that place; wait until the book is analysed.")
        recorder.describe(f"Marked {glimpse(book.text[slice(*segment.span)])} as: {name}")
        return recorder.on_span(Label.Kind.STRUCTURE, segment.span, value=name)


def label_concept(book: Book, concept: str, *, user: User) -> Label:
    require(user, "curate")
    concept = read_concept(concept)
    with recording(book, user, f"The story's concept is {concept}") as recorder:
        return recorder.on_cast(Label.Kind.CONCEPT, Label.THE_BOOK, value=concept)


def read_concept(given: str) -> str:
    if (concept := given.strip().lower()) not in CONCEPTS:
        raise UserError(f"A concept is high or low, not {given[:40]!r}.")
    return concept


def define_category(
    name: str, examples: Sequence[str], *, language: str = "", user: User | None = None
) -> Category:
    """A name that exists gets these examples instead of its own, for the books of one language."""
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
    """Its labels stay. A built-in one goes back to its own examples."""
    require(user, "curate")
    named = in_one_language(Category.objects.filter(name=category_name(name)), language)
    if not named.delete()[0]:
        raise UserError(f"Nobody has defined a category {name!r}.")
    retry_all()
