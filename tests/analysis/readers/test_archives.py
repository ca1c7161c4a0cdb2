from zipfile import ZIP_BZIP2

import pytest

from analysis.readers import archives
from analysis.readers.document import ReadError
from analysis.readers.files import read_book, unpack
from tests.analysis.readers.samples import PROSE, epub, zipped

TEXT = PROSE.encode()


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"a.txt": TEXT})


def refusal(data):
    [(name, error)] = unpack("all.zip", data)
    assert name == "all.zip"
    assert str(error).startswith("all.zip: ")
    return str(error)


def test_members_come_in_order_without_hidden_files_and_an_epub_stays_whole():
    book = epub({"a": f"<p>{PROSE}</p>"})
    hidden = dict.fromkeys(["__MACOSX/._c.txt", "d/.DS_Store", "Thumbs.db", "empty/"], b"")
    data = zipped({"c.txt": TEXT, "b.epub": book, "a/more.zip": nested(1)} | hidden)
    assert list(unpack("all.zip", data)) == [
        ("all.zip/a/more.zip/a.txt", TEXT),
        ("all.zip/b.epub", book),
        ("all.zip/c.txt", TEXT),
    ]
    assert list(unpack("b.epub", book)) == [("b.epub", book)]


def test_nesting_has_a_limit():
    assert [data for _, data in unpack("all.zip", nested(archives.MAX_DEPTH))] == [TEXT]
    assert "more than 3 deep" in refusal(nested(archives.MAX_DEPTH + 1))


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_MEMBERS", 15, "files; split it up"), ("MAX_ARCHIVE_BYTES", 15_000, "unpacked")],
)
def test_inner_archives_count_together_towards_the_limits(monkeypatch, limit, value, cause):
    monkeypatch.setattr(archives, limit, value)
    inner = zipped({f"{number}.txt": b"a" * 1000 for number in range(10)})
    assert len(list(unpack("all.zip", zipped({"a.zip": inner})))) == 10
    assert cause in refusal(zipped({"a.zip": inner, "b.zip": inner}))


def test_an_epub_may_unpack_to_no_more_text_than_a_book(monkeypatch):
    monkeypatch.setattr(archives, "MAX_BOOK_BYTES", 10_000)
    with pytest.raises(ReadError, match="its text is larger than the limit"):
        read_book("a.epub", epub({"a": f"<p>{PROSE}</p>" * 200}))


def test_archives_that_cannot_be_unpacked_say_why():
    locked = bytearray(nested(1))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1  # the flag of an encrypted member
    assert "password" in refusal(bytes(locked))
    assert "cut short" in refusal(nested(1)[:-30])
    assert "no books" in refusal(zipped({}))
    assert "unusual kind of compression" in refusal(zipped({"a.txt": TEXT}, ZIP_BZIP2))


def test_a_damaged_inner_archive_does_not_stop_the_rest():
    found = dict(unpack("all.zip", zipped({"a.zip": nested(1)[:-30], "b.txt": TEXT})))
    assert "all.zip/a.zip: this zip file is damaged" in str(found["all.zip/a.zip"])
    assert found["all.zip/b.txt"] == TEXT
