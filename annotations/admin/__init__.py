"""The admin's lists and forms. Importing a module registers its models."""

from annotations.admin import (
    accounts,
    axes,
    books,
    characters,
    collections,
    labels,
    quotations,
    runs,
)

__all__ = ["accounts", "axes", "books", "characters", "collections", "labels", "quotations", "runs"]
