"""The independent units of a study's tests, intervals and folds: as a rule, the authors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.inference.authors import Codes, author_codes
from annotations.metadata.authors import is_somebody, may_be_same_author
from annotations.models import Authorship, Book, Work
from narrdb.studies.wording import counted


@dataclass(frozen=True)
class Units:
    """Each book's unit, for the functions of `analysis.inference`, and how to speak of them."""

    by_book: dict[Book, int]
    named: tuple[str, ...] = ()
    """The authors for whom alone the result holds, if their books are the units."""

    @classmethod
    def of(cls, books: Sequence[Book], *, compares_authors: bool = False) -> "Units":
        """A book with no author is its own unit, and so is each if one author wrote them all.

        So too where named authors are compared, since that asks nothing about other authors.
        """
        keys = author_keys(books)
        authors = author_codes(keys)
        if compares_authors or (all(keys) and len(set(authors)) == 1):
            names = {name.strip() for book in books for name in book.author.split(";")}
            names = names if compares_authors else {max(sorted(names), key=len)}
            by_book = {book: place for place, book in enumerate(books)}
            return cls(by_book, tuple(sorted(names - {""})))
        # The works of one book have one author, whether or not it is known.
        authors = author_codes(
            [own or [str(book.pk)] for own, book in zip(keys, books, strict=True)]
        )
        return cls({book: int(code) for book, code in zip(books, authors, strict=True)})

    @property
    def noun(self) -> str:
        return self._item if self.named else "author"

    @property
    def _item(self) -> str:
        return "work" if any(isinstance(one, Work) for one in self.by_book) else "book"

    def codes(self, books: Sequence[Book]) -> Codes:
        """Return each book's unit. A book may come several times, as it does for its voices."""
        return np.array([self.by_book[book] for book in books], dtype=np.intp)

    def count(self, books: Sequence[Book]) -> int:
        return len(set(self.codes(books)))

    def describe(self, books: Sequence[Book]) -> str:
        """Return a phrase such as "24 books by 6 authors"."""
        said = counted(len(set(books)), self._item)
        return said if self.named else f"{said} by {counted(self.count(books), 'author')}"

    @property
    def scope(self) -> str:
        """A sentence on whom the result holds for, or nothing if it holds for authors at large."""
        if not self.named:
            return ""
        if len(self.by_book) == 1:
            return f"The result holds for this {self._item} only."
        whom = self.named[0] if len(self.named) == 1 else "these authors"
        return f"The {self._item} is the unit here, so the result holds for {whom} only."

    @property
    def method(self) -> str:
        """A sentence for the methods paragraph."""
        return self.scope or (
            "The author is the unit of inference: an author's books are averaged or kept together, "
            "and a book with no author counts as its own."
        )


def author_keys(books: Sequence[Book]) -> list[list[str]]:
    """Return each book's authors, with every other name here that may be one of theirs.

    Taking two people for one only costs a test some power; the reverse would make it invalid.
    """
    keys: dict[int, list[str]] = defaultdict(list)
    by_surname: dict[str, set[str]] = defaultdict(set)
    for book, key in Authorship.objects.filter(book__in=books).values_list("book", "key"):
        if is_somebody(key):
            keys[book].append(key)
            by_surname[key.split()[-1]].add(key)
    return [
        [
            other
            for key in keys[book.pk]
            for other in sorted(by_surname[key.split()[-1]])
            if may_be_same_author(key, other)
        ]
        for book in books
    ]
