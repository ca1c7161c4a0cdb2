"""Which books a study is about, and whether anything that it read has changed since."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any

from annotations.models import Book, Collection, Label, StageRun, Study
from narrdb.pipeline.stage import label_state
from narrdb.studies.catalogue import find_kind
from narrdb.studies.choosing import chosen_books
from narrdb.studies.kind import Kind

_METADATA = (
    *("title", "author", "author_gender", "year", "author_birth_year"),
    *("genre", "subjects", "extra", "form", "language"),
)


def books_of(study: Study, *, in_any_language: bool = False) -> list[Book]:
    return chosen_books(
        study.collections,
        study.chosen_books,
        compared=study.parameters.get("book", ""),
        language="" if in_any_language else study.parameters.get("language", ""),
    )


def inputs(kind: Kind, books: Sequence[Book], values: dict[str, Any]) -> dict[str, Any]:
    """What a result depends on. Each name completes "... changed"."""
    kinds = (*kind.label_kinds, Label.Kind.AUTHOR_GENDER)
    labels = Label.objects.filter(book__in=books, kind__in=kinds)
    runs = StageRun.objects.filter(book__in=books, stage__in=kind.stages, results__gt=0)
    shelves = Collection.books.through.objects.filter(book__in=books).order_by("pk")
    by_shelf = values.get("group_by") == "collection"
    return {
        "the books": _digest((book.slug, book.digest) for book in books),
        "the labels": label_state(labels),
        "the metadata": _digest(
            [
                *([getattr(book, name) for name in _METADATA] for book in books),
                *(shelves.values_list("collection__name", "book") if by_shelf else ()),
            ]
        ),
        "the analysis": _digest(runs.values_list("book", "stage", "results")),
        "the method": kind.version,
        **kind.reads(books, values),
    }


def changes(study: Study) -> list[str]:
    """What would make a rerun differ."""
    if study.status != Study.Status.DONE:
        return []
    now = inputs(find_kind(study.kind), books_of(study), study.parameters)
    changed = [name for name, value in now.items() if study.inputs.get(name) != value]
    # Other books have other labels and metadata, which would go without saying.
    return ["the books"] if "the books" in changed else changed


def _digest(parts: Iterable[Any]) -> str:
    return sha256(repr(list(parts)).encode()).hexdigest()[:16]
