import pytest

from analysis.errors import UserError
from narrdb.web.autocomplete import find_typed_book


def test_a_book_is_picked_by_slug_title_or_words(add_text):
    emma, other = add_text("One.", title="Émma"), add_text("Two.", title="Emma and Others")
    assert [find_typed_book(typed) for typed in (other.slug, " EMMA ", "others emma")] == [
        other,
        emma,
        other,
    ]
    with pytest.raises(UserError, match="Several books"):
        find_typed_book("emm")
    with pytest.raises(UserError, match="No book"):
        find_typed_book("\0%")


def test_suggestions_are_text(client, reader, add_text):
    add_text("One.", title="<b>Bold")
    add_text("Two.", title="Plain")
    client.force_login(reader)
    options = client.get("/suggestions/", {"book": "bold"}).text
    assert "&lt;b&gt;Bold" in options
    assert "Plain" not in options
