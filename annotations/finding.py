"""Look things up by the names that users give them."""

from analysis.errors import UserError
from annotations.models import Book, Collection


def find_book(slug: str) -> Book:
    if book := Book.objects.filter(slug=slug).first():
        return book
    raise UserError(f"No book has the slug {slug!r}; `narrdb export books` lists them.")


def find_collection(name: str) -> Collection:
    if collection := Collection.objects.filter(name=name).first():
        return collection
    raise UserError(f"No collection is called {name!r}.")
