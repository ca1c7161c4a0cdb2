"""The admin's lists and forms. Importing a module registers its models."""

from annotations.admin import (
    accounts,
    books,
    characters,
    collections,
    labels,
    quotations,
    runs,
)

__all__ = ["accounts", "books", "characters", "collections", "labels", "quotations", "runs"]
