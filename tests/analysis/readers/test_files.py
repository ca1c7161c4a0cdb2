import gzip

import pytest

from analysis.readers.archives import MAX_BOOK_BYTES
from analysis.readers.document import ReadError
from analysis.readers.files import book_files, read_book, read_path


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf", "empty"),
        ("a.txt", b" \r\n\t\n", "white space"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "binary"),
        ("a.txt", b"%PDF-1.7\n", "PDF"),
        ("a.txt", b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/epub+zip", "damaged"),
        ("a.txt", b"{\\rtf1 It rained.}", "RTF"),
        ("a.mobi", bytes(60) + b"BOOKMOBI", "Kindle"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(40), "old Word"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.gz", gzip.compress(b"It rained."), "other than zip"),
        ("a.epub", bytes(range(32)), "damaged or encrypted"),
        ("a.html", b"<html><body><img src='page.png'></body></html>", "only pictures"),
        ("a", b'<?xml version="1.0"?><TEI/>', "no text"),
        ("a.xml", b"<recipes/>", "neither TEI nor Final Draft"),
        ("a.xml", b"<teiCorpus/>", "many texts"),
        ("a.xml", b"<TEI><text><p>It rained.</text></TEI>", "XML is broken.*line 1"),
        ("a.CSV", b"title,year\n", "spreadsheet"),
        ("a.docx", b"PK\x03\x04", "damaged"),
        ("x.epub", b"word", "named as an EPUB"),
        ("x.EPUB", b"<!DOCTYPE html><html><h1>404 Not Found</h1></html>", "named as an EPUB"),
        ("x.docx", b"word", "named as a Word document"),
        ("x.zip", b"word", "named as a zip archive"),
        ("x.xml", b"word", "named as XML"),
        ("x.tei", b"word", "named as TEI"),
        ("x.fdx", b"word", "named as a Final Draft script"),
        ("x.pdf", b"word", "named as a PDF"),
    ],
)
def test_refusals_name_the_file_and_the_cause(name, data, cause):
    with pytest.raises(ReadError, match=f"^{name}: .*{cause}"):
        read_book(name, data)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.epub", b"It rained. " * 500),
        ("a.docx", b"<html><body><p>" + b"It rained. " * 500),
        ("a.epub", b"<TEI><text><body><p>It rained.</p></body></text></TEI>"),
        ("a.xml", b"<html><body><p>It rained.</p></body></html>"),
    ],
)
def test_what_is_clearly_a_book_is_read_under_any_ending(name, data):
    assert read_book(name, data, language="en").text.startswith("It rained.")


def test_oversized_files_are_refused(tmp_path):
    path = tmp_path / "big.txt"
    with path.open("wb") as file:
        file.truncate(MAX_BOOK_BYTES + 1)
    with pytest.raises(ReadError, match=r"^big\.txt: .*32 MB"):
        read_path(path)
    with pytest.raises(ReadError, match=r"^big\.txt: .*32 MB"):
        read_book("big.txt", bytes(MAX_BOOK_BYTES + 1))


def test_missing_files_and_folders_are_refused(tmp_path):
    with pytest.raises(ReadError, match=r"^gone\.txt: there is no such file"):
        read_path(tmp_path / "gone.txt")
    with pytest.raises(ReadError, match="not an ordinary file"):
        read_path(tmp_path)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("the_long_road.txt", "The Long Road"),
        ("the-long-road.TXT", "The Long Road"),
        ("McTavish and Half-Moon.txt", "McTavish And Half-Moon"),
        ("bell\x07\udcff.txt", "Bell"),
        ("113_the_long_road.txt", "The Long Road"),
        ("20000 Steps.txt", "20000 Steps"),
        ("کتاب\u200cها.txt", "کتاب\u200cها"),
        ("_.txt", "Untitled"),
    ],
)
def test_title_falls_back_to_the_name(name, title):
    assert read_book(name, b"It rained.").title == title


def test_folders_are_walked_in_order_without_hidden_files(tmp_path):
    for name in ["b.txt", "a/z.txt", ".DS_Store", ".git/config"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = book_files([tmp_path, tmp_path / "b.txt", tmp_path / "gone.txt"])
    assert found == [tmp_path / "a/z.txt", tmp_path / "b.txt", tmp_path / "gone.txt"]
