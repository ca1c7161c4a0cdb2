from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.readers.files import MAX_BOOK_BYTES
from annotations.models import Book, Collection

RAIN = b"It rained all day, and nobody came."


def upload(client, files, **fields):
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    return client.post("/upload/", {"files": uploads, **fields})


def test_refused_files_are_named_and_the_rest_go_on(admin_client):
    files = {
        "empty.txt": b"",
        "<b>scan.pdf": b"%PDF-1.7",
        "huge.txt": b"a" * (MAX_BOOK_BYTES + 1),
        ".hidden.txt": b"Nobody should read this.",
        "rain.txt": RAIN,
        "again.txt": RAIN,
    }
    shown = upload(admin_client, files, collection="Weather").text

    assert "empty.txt: the file is empty" in shown
    assert "&lt;b&gt;scan.pdf: this PDF is damaged" in shown
    assert "huge.txt: the file is larger than the limit of 32 MB" in shown
    assert "again.txt is already in the library" in shown
    assert ".hidden.txt" not in shown
    book = Book.objects.get()
    assert (book.file_name, book.status) == ("rain.txt", "queued")
    assert Collection.objects.get(books=book).name == "Weather"


def test_an_overlong_collection_name_stores_nothing(admin_client):
    assert upload(admin_client, {"rain.txt": RAIN}, collection="x" * 201).status_code == 400
    assert not Book.objects.exists()


def test_an_annotator_cannot_upload(client, annotator):
    client.force_login(annotator)
    assert upload(client, {"rain.txt": RAIN}).status_code == 403
    assert not Book.objects.exists()


def test_the_language_is_chosen_and_a_sheet_is_no_book(admin_client):
    shown = upload(admin_client, {"rain.txt": RAIN, "list.csv": b"a,b"}, language="de").text
    assert "no models for this book" in shown
    assert "list.csv is not a book" in shown
    assert "Refused" not in shown
    assert upload(admin_client, {"rain.txt": RAIN}, form="opera").status_code == 400
    assert Book.objects.get().language == "de"
