import re

from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.models import Book
from annotations.permissions import install_roles
from narrdb.benchmarks.addresses import RouteURLs, add_team_work, routes
from narrdb.benchmarks.pages import copy_book, study_of_all
from tests.books import rerun


def test_no_page_of_the_library_makes_more_queries_for_more_books(client, book):
    install_roles()
    add_team_work(book, user := User.objects.create_superuser("root"))
    copy_book(rerun(book), 3)
    addresses = RouteURLs(book, study_of_all()).all()
    # The pages of one book are the benchmark's to time. These show many books at once.
    wide = {name for name, arguments in routes() if set(arguments) <= {"study_id"}}
    wide -= {name for name in wide if re.match("admin:(?!annotations.*changelist)", name)}
    wide -= {"api-study_kinds", "studies:list"}  # which import every kind of study, slowly
    addresses = {name: address for name, address in addresses.items() if name in wide}
    client.force_login(user)

    def queries(address):
        with CaptureQueriesContext(connection) as made:
            response = client.get(address)
        assert response.status_code in (200, 204, 302, 403, 405), address
        return len(made)

    few = {name: queries(address) for name, address in addresses.items()}
    copy_book(book, 7)

    assert {"pages:library", "team:work", "api-labels", "studies:staleness"} <= few.keys()
    assert Book.objects.get(slug="copy-6").labels.count() == book.labels.count() > 0
    assert [name for name, address in addresses.items() if queries(address) > few[name]] == []
    for page in ("/search/", f"/books/{book.slug}/exchange/"):
        assert "Copy 6" not in client.get(page).text
