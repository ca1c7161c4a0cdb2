"""Forms that were opened before somebody else saved."""

from django.contrib.auth.models import Permission, User

from annotations.actions.metadata import change_collection
from annotations.kinds.gender import label_gender
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.structure import categories
from annotations.models import Book
from annotations.permissions import role_of
from tests.books import who
from tests.forms import fields_of

CONFLICT = "after you opened this page"


def test_two_tabs_on_a_book_in_a_browser(page, live_server, add_text, admin_client):
    book = add_text("Rain fell all day.", title="Rain")
    session = admin_client.cookies["sessionid"].value
    tabs = one, two = page, page.context.browser.new_page()
    for tab in tabs:
        tab.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        tab.goto(f"{live_server.url}/admin/annotations/book/{book.pk}/change/")

    def save(tab, **values):
        for name, value in values.items():
            tab.fill(f"#id_{name}", value)
        with tab.expect_event("load"):
            tab.click("[name=_save]")
        return Book.objects.values_list("title", "author", "year", "author_gender", "genre").get()

    one.select_option("#id_author_gender", "female")
    save(one, title="Snow", author="Ann Lee", year="1901")
    one.goto(two.url)
    assert save(two, genre="Gothic") == ("Snow", "Ann Lee", 1901, "female", "Gothic")

    assert save(one, genre="Farce", year="1902") == ("Snow", "Ann Lee", 1901, "female", "Gothic")
    assert f"changed to “Gothic” {CONFLICT}" in one.inner_text("body")
    assert save(one) == ("Snow", "Ann Lee", 1902, "female", "Farce")


def test_lists_and_dates_of_a_book_survive_an_old_page(admin_client, add_text):
    address = f"/admin/annotations/book/{add_text('Rain fell all day.').pk}/change/"
    old = fields_of(admin_client.get(address), "title")
    changes = {"subjects": "Rain\r\nDays", "extra": "decade = 1860s", "released": "2001-02-03"}
    admin_client.post(address, old | changes | {"year": 1901})

    assert admin_client.post(address, old | {"genre": "Gothic", "year": 1901}).status_code == 302

    kept = ("subjects", "extra", "released__year", "genre")
    assert Book.objects.values_list(*kept).get() == (
        *(["Rain", "Days"], {"decade": "1860s"}),
        *(2001, "Gothic"),
    )
    assert "out of date" in admin_client.post(address, old | {"shown_values": "x"}).text


def test_both_changes_to_a_collections_books_count(admin_client, add_text):
    one, two, three = (add_text(f"Rain fell for {days} days.") for days in range(3))
    shelf = change_collection("Shelf", [one])
    address = f"/admin/annotations/collection/{shelf.pk}/change/"
    old = fields_of(admin_client.get(address), "name")

    admin_client.post(address, old | {"name": "Ledge", "books": [one.pk, two.pk]})
    admin_client.post(address, old | {"books": [three.pk]})

    shelf.refresh_from_db()
    assert (shelf.name, set(shelf.books.all())) == ("Ledge", {two, three})


def test_an_old_page_gives_no_rights_back(admin_client, curator):
    address = f"/admin/auth/user/{curator.pk}/change/"
    old = fields_of(admin_client.get(address), "role")
    old_role = fields_of(admin_client.get("/team/members/"), "role")
    admin_client.post(f"/team/members/{curator.pk}/role/", old_role | {"role": "reader"})
    User.objects.filter(pk=curator.pk).update(is_staff=False, last_login="2020-01-02 03:04:05Z")

    admin_client.post(address, old | {"first_name": "Cleo"})
    refused = admin_client.post(
        f"/team/members/{curator.pk}/role/", old_role | {"role": "annotator"}, follow=True
    )

    member = User.objects.get(pk=curator.pk)
    assert (member.first_name, member.is_staff, member.last_login.year) == ("Cleo", False, 2020)
    assert role_of(member) == "reader"
    assert not Permission.objects.filter(user=member).exists()
    assert f"changed to “reader” {CONFLICT}" in refused.text


def test_a_category_that_was_edited_meanwhile(admin_client):
    name = next(iter(categories("en")))
    address = f"/lexicons/?category={name}&language=en"
    old = fields_of(admin_client.get(address), "examples")
    admin_client.post(address, old | {"examples": "They ate."})

    admin_client.post(address, old)
    refused = admin_client.post(address, old | {"examples": "They drank."})

    assert f"changed to “They ate.” {CONFLICT}" in refused.text
    assert list(categories("en")[name]) == ["They ate."]
    admin_client.post(address, fields_of(refused, "examples"))
    assert list(categories("en")[name]) == ["They drank."]


def test_an_old_page_does_not_confirm_a_replaced_gender(admin_client, book, curator):
    mrs = who(book, "Mrs. Penhallow")
    address = f"/admin/annotations/character/{mrs.pk}/change/"
    old = fields_of(admin_client.get(address), "gender")
    label_gender(mrs, "male", user=curator)

    assert f"changed to “Male” {CONFLICT}" in admin_client.post(address, old).text
    assert book.labels.count() == 1


def test_a_character_who_was_renamed_meanwhile(admin_client, book, curator):
    mrs = who(book, "Mrs. Penhallow")
    address = f"/books/sample/characters/{mrs.pk}/"
    old = fields_of(admin_client.get(address), "shown_values")
    rename(mrs, "Martha", user=curator)

    refused = admin_client.post(address, old | {"value": "Molly"})

    assert f"changed to “Martha” {CONFLICT}" in refused.text
    assert who(book, "Martha").name == "Martha"
    admin_client.post(address, fields_of(refused, "shown_values"))
    assert who(book, "Molly") == mrs


def test_a_narrator_who_was_chosen_meanwhile(admin_client, book, curator):
    address, mrs = "/books/sample/characters/", who(book, "Mrs. Penhallow")
    old = fields_of(admin_client.get(address), "narrator")
    set_narrator(book, mrs, user=curator)

    refused = admin_client.post(address, old, follow=True)

    assert f"changed to “{mrs}” {CONFLICT}" in refused.text
    assert book.edits.count() == 1
    admin_client.post(address, fields_of(refused, "narrator") | {"narrator": "nobody"})
    assert not book.entities.filter(is_narrator=True).exists()
