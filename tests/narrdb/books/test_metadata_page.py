from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.actions.metadata import add_description
from annotations.models import Book, Collection, Description

SHEET = b"title,<i>when,subjects\nA Test,1901,<b>Rain -- Fiction\n<b>Lost,,\n"


def post(client, **fields):
    return client.post("/metadata/", {"sheet": SimpleUploadedFile("a.csv", SHEET), **fields})


def test_an_annotator_cannot_import(client, annotator):
    client.force_login(annotator)
    assert post(client, store="yes").status_code == 403


def test_preview_choose_and_import(page, live_server, admin_client, add_text):
    add_text("Once.")
    cookie = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": cookie, "url": live_server.url}])
    page.goto(f"{live_server.url}/metadata/")
    page.set_input_files("[name=sheet]", {"name": "a.csv", "mimeType": "text/csv", "buffer": SHEET})
    page.select_option("[name=year]", "<i>when")
    page.get_by_role("cell", name="1901").wait_for()
    assert "line 3 (<b>Lost)" in page.inner_text("#preview")
    assert "<b>Rain" in page.inner_text("#preview")
    assert not Book.objects.get().subjects
    page.get_by_role("button", name="Import for 1 book").click()
    page.get_by_text("was stored").wait_for()
    assert Book.objects.get().year == 1901


def test_an_edit_in_the_admin_outlasts_an_import(admin_client, add_text):
    book = add_text("Once.")
    edit = {"title": "Mine", "author": "Other, Ann", "author_gender": "unknown", "year": 1850}
    edit |= {"body_start": 0, "body_end": 5, "language": "fr", "extra": "Shelf = 4"}
    admin_client.post(f"/admin/annotations/book/{book.pk}/change/", edit)
    post(admin_client, year="<i>when", store="yes")
    book.refresh_from_db()
    assert (book.title, book.author, book.year, book.language) == ("Mine", "Ann Other", 1850, "fr")
    assert (book.subjects, book.extra) == (["<b>Rain -- Fiction"], {"shelf": "4"})
    assert (book.author_gender, book.author_gender_source) == ("unknown", "")


def test_a_filter_in_the_admin(admin_client, add_text):
    book, other = add_text("Once."), add_text("Twice.", title="Other")
    post(admin_client, store="yes")
    add, fields = "/admin/annotations/collection/add/", {"name": "F", "preset": "fiction"}
    assert "not both" in admin_client.post(add, fields | {"books": other.pk}).text
    admin_client.post(add, fields)
    collection = Collection.objects.get(books=book)
    change = f"/admin/annotations/collection/{collection.pk}/change/"
    assert "fiction\nnovel" in admin_client.get(change).text
    admin_client.post(change, {"name": "G", "language": "en"})
    assert Collection.objects.get(name="G").books.count() == 2


def test_the_cast_page_suggests_a_gender_until_one_is_saved(admin_client, add_text):
    book = add_text("Once.")
    add_description(book, Description.Origin.EDIT, {"authors": [{"name": "George Eliot"}]})
    page = reverse("cast:cast", args=[book.slug])
    assert "The name suggests male" in admin_client.get(page).text
    assert "suggests" not in admin_client.post(page, {"author_gender": "female"}, follow=True).text
