import zipfile

import pytest
from django.core.management import call_command

from analysis.errors import UserError
from annotations.actions.books import set_form, set_language
from annotations.kinds.speaker import label_speaker
from annotations.models import Book
from narrdb.pipeline.plan import STAGES
from tests.books import rerun, turn_saying

pytestmark = pytest.mark.django_db

LINES = [
    ("ADA", "Is the ferry late again this morning?"),
    ("TOM", "It is always late when the wind is in the east."),
    ("ADA", "Then we shall have to walk round by the bridge."),
    ("TOM", "You may walk if you like, but I will wait here."),
] * 8
PLAY = "THE FERRY\n\nACT I\n\nSCENE I. A quay.\n\nEnter Ada and Tom.\n\n" + "".join(
    f"{name}.\n{words}\n\n" for name, words in LINES
)
SCREENPLAY = "EXT. QUAY - DAY\n\nAda and Tom wait.\n\n" + "".join(
    f"{name}\n{words}\n\n" for name, words in LINES
)
GERMAN = "Es regnete seit dem Morgen, und sie wollte nicht mit ihm aus dem Haus gehen.\n\n" * 20


def ingest(path, text, **options):
    path.write_text(text)
    call_command("ingest", path, **{"background": True} | options)
    return Book.objects.get()


def speakers(book):
    return [(turn.speaker.name.upper(), turn.source) for turn in book.turns.all()]


@pytest.mark.parametrize(
    ("name", "text", "form"),
    [("ferry.txt", PLAY, "play"), ("ferry.fountain", SCREENPLAY, "screenplay")],
    ids=["play", "screenplay"],
)
def test_a_script_from_start_to_finish(tmp_path, annotator, name, text, form):
    book = ingest(tmp_path / name, text)
    scripted = [(speaker, "script") for speaker, _ in LINES]
    assert (book.form, book.status, speakers(book)) == (form, "queued", scripted)
    assert speakers(rerun(book)) == scripted
    assert book.runs.filter(status="done").count() == len(STAGES)
    assert book.arcs.exists()
    assert not book.turns.filter(vector__isnull=True).exists()
    assert not book.turns.filter(review_rank__isnull=False).exists()

    label_speaker(book, book.turns.first().span, "Tom", user=annotator)
    for change, value in (
        (set_language, "de"),
        (set_language, "en"),
        (set_form, "prose"),
        (set_form, form),
    ):
        change(book, value)
        turn = turn_saying(rerun(book), "ferry late")
        assert (turn.speaker.name.upper(), turn.source) == ("TOM", "annotator"), value
        assert book.turns.filter(source="script").exists() == (value != "prose")
    assert speakers(book)[1:] == scripted[1:]


def test_german_is_stored_with_a_warning_and_no_models(tmp_path, capsys):
    book = ingest(tmp_path / "regen.txt", GERMAN, background=False)
    assert (book.language, book.status) == ("de", "ready")
    assert not book.runs.exists()
    assert not book.chunks.exists()
    assert "no models for this book's language, de" in capsys.readouterr().err


def test_options_change_a_stored_text(tmp_path):
    assert ingest(tmp_path / "a.txt", PLAY, form="prose").form == "prose"
    book = ingest(tmp_path / "b.txt", PLAY, form="play", language="DE")
    assert (book.form, book.language, book.turns.count()) == ("play", "de", len(LINES))
    assert ingest(tmp_path / "c.txt", PLAY).language == "de"
    with pytest.raises(UserError, match="such as en"):
        ingest(tmp_path / "d.txt", "New.", language="English")


def test_a_zip_with_its_sheet(tmp_path, capsys):
    sheet, archive = tmp_path / "list.csv", tmp_path / "all.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("texts/rain.txt", "It rained.")
        packed.writestr("list.csv", "file\nrain\n")
    sheet.write_text("file,when\nrain,soon\n")
    arguments = ("ingest", tmp_path, "--background", f"--metadata={sheet}", "--column=year=when")
    with pytest.raises(UserError, match="Line 2: The year"):
        call_command(*arguments)
    assert not Book.objects.exists()
    sheet.write_text("file,when\nrain,1901\nsnow,1902\n")
    call_command(*arguments)
    assert "match no book (1): line 3 (snow)" in capsys.readouterr().err
    sheet.write_text("file,year\nrain,1999\n")
    call_command("import_metadata", sheet, dry_run=True)
    assert Book.objects.get().year == 1901
    call_command("import_metadata", sheet)
    assert Book.objects.get().year == 1999
