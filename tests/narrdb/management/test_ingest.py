import pytest
from django.core.management import call_command

from analysis.errors import UserError
from analysis.readers.files import MAX_BOOK_BYTES
from annotations.kinds.speaker import label_speaker
from annotations.models import Book
from narrdb.sample import STORY, add_sample_if_empty

pytestmark = pytest.mark.django_db


def test_bad_files_are_named_and_the_rest_go_on(tmp_path, capsys):
    (tmp_path / "a_empty.txt").touch()
    (tmp_path / "b_binary.txt").write_bytes(bytes(range(256)))
    with (tmp_path / "c_huge.txt").open("wb") as huge:
        huge.truncate(MAX_BOOK_BYTES + 1)
    for name in ("good.txt", "same.txt"):
        (tmp_path / name).write_text('"Good morning," said Ada.')
    with pytest.raises(UserError, match=r"(?s)a_empty.*b_binary.*c_huge"):
        call_command("ingest", tmp_path, collection="Mine")
    book = Book.objects.get()
    assert (book.slug, book.status, book.collections.get().name) == ("good", "ready", "Mine")
    assert "already stored, as good" in capsys.readouterr().err


def test_background_then_rerun(annotator):
    call_command("ingest", STORY, background=True, slug="lamp")
    book = Book.objects.get(slug="lamp", status="queued")
    call_command("rerun")
    label_speaker(book, book.turns.first().span, "The Tide", user=annotator)
    call_command("rerun", "lamp")
    assert book.runs.get(stage="speakers", status="done").results == 2
    with pytest.raises(UserError, match="No book has the slug"):
        call_command("rerun", "missing")


def test_one_slug_cannot_name_two_files():
    with pytest.raises(UserError, match="--slug names one book"):
        call_command("ingest", STORY, __file__, slug="both")


def test_the_sample_goes_only_into_an_empty_database(add_text):
    add_text("Mine.")
    add_sample_if_empty()
    assert not Book.objects.filter(is_sample=True).exists()
