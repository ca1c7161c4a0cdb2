"""A page with nothing to show says what to do next."""

import pytest

from tests.books import pretend_analysed

OF_THE_LIBRARY = (
    *("search/", "concordance/", "map/", "passages/", "metadata/", "studies/new/speech/"),
    *("admin/annotations/book/", "admin/annotations/mention/"),
)


def offers_books(client, path):
    return 'href="/upload/">Add books</a>' in client.get(f"/{path}").text


def test_an_empty_library_offers_to_add_books(admin_client, add_text):
    assert [path for path in OF_THE_LIBRARY if not offers_books(admin_client, path)] == []

    add_text("The river rose.")

    assert [path for path in OF_THE_LIBRARY if offers_books(admin_client, path)] == []


@pytest.mark.parametrize("tab", ["characters", "script", "map", "network"])
def test_a_book_that_is_not_analysed_leads_to_its_progress(admin_client, add_text, tab):
    book = add_text("The river rose.")

    assert "See how far it has come" in admin_client.get(f"/books/{book.slug}/{tab}/").text


def test_a_book_with_no_dialogue_says_how_to_mark_some(admin_client, add_text):
    book = pretend_analysed(add_text("The river rose."))

    for tab in ("", "review/"):
        assert "mark it as speech" in admin_client.get(f"/books/{book.slug}/{tab}").text
