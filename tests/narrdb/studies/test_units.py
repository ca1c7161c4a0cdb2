import pytest

from annotations.actions.metadata import add_description
from annotations.metadata.authors import split_names
from annotations.models import Book, Description
from narrdb.studies.units import Units


@pytest.fixture
def written_by(add_text):
    def add(*bylines):
        for number, byline in enumerate(bylines):
            book = add_text(f"The story of number {number}.", title=f"Book {number}")
            authors = [{"name": name} for name in split_names(byline)]
            add_description(book, Description.Origin.EDIT, {"authors": authors})
        return list(Book.objects.order_by("pk"))

    return add


def test_an_author_is_one_unit_however_her_name_is_spelled(written_by):
    books = written_by(
        *("E. M. Forster", "Forster, Edward Morgan", "Mrs. Gaskell", "Elizabeth Gaskell"),
        *("Anne Brontë", "Emily Brontë", "", "Anonymous"),
    )
    units = Units.of(books)

    assert units.codes(books).tolist() == [0, 0, 1, 1, 2, 3, 4, 5]
    assert (units.describe(books), units.scope) == ("8 books by 6 authors", "")


def test_where_one_author_wrote_everything_the_book_is_the_unit(written_by):
    books = written_by("Shakespeare", "William Shakespeare [Craig, Oxford edition]", "Shakespeare")
    units = Units.of(books)

    assert units.count(books) == 3
    assert "holds for William Shakespeare only" in units.scope
    assert Units.of(books[:1]).scope == "The result holds for this book only."
