import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.actions.team import assign
from annotations.actions.undo import undo
from annotations.exchange.labels import import_labels
from annotations.kinds.speaker import label_speaker
from tests.books import make_user, turn_saying


def upload(text, name="sheet.csv"):
    return SimpleUploadedFile(name, text.encode())


def test_files_go_in_and_out_and_blind_labels_stay_hidden(client, book, annotator, curator, reader):
    page, turn = f"/books/{book.slug}/exchange/", book.turns.first()
    header = "kind,start_char,end_char,value\n"
    assign(book, [annotator], user=curator, is_blind=True)
    client.force_login(annotator)
    refusal = client.post(page + "labels/", {"file": upload(header + "<i>,1,2,Ann")})
    assert refusal.status_code == 400
    assert "Line 2" in refusal.text
    assert "&lt;i&gt;" in refusal.text
    sheet = header + f"speaker,{turn.start_char},{turn.end_char},Secret"
    assert "Labels added: 1." in client.post(page + "labels/", {"file": upload(sheet)}).text
    assert "&lt;b&gt;Bo" in client.post(page + "cast/", {"file": upload("name\n<b>Bo")}).text
    assert "Choose a CSV" in client.post(page + "cast/").text
    assert {client.post(page + path).status_code for path in ("carry/", "pdnc/")} == {403}
    assert client.get(f"{page}unplaced/{book.slug}.csv").status_code == 403

    other = make_user("other", "add_label")
    for user, sees in ((annotator, True), (other, False), (reader, False), (curator, True)):
        client.force_login(user)
        saved = client.get(page + "labels.csv").text
        assert ("Secret" in saved) == sees
    undo(book.labels.get(value="Secret").edit, user=curator)
    assert "Labels added: 1." in client.post(page + "labels/", {"file": upload(saved)}).text
    assert book.labels.standing().get(value="Secret").user == annotator
    assert not book.labels.public().filter(value="Secret").exists()

    header = "kind,start_char,end_char,value,username,role,blind\n"
    for held, added in ((turn, 1), (turn, 0), (book.turns.last(), 1)):
        row = f"speaker,{held.start_char},{held.end_char},Secret Two,curator,curator,true"
        shown = client.post(page + "labels/", {"file": upload(header + row)}).text
        assert f"Labels added: {added}." in shown
    assert book.assignments.filter(annotators=None).get().labels.count() == 2
    assert label_speaker(book, turn.span, "Plain", user=curator).assignment is None

    theirs = header + f"speaker,{turn.start_char},{turn.end_char},Plain,curator,curator,false"
    client.force_login(other)
    assert "can import: 1." in client.post(page + "labels/", {"file": upload(theirs)}).text
    import_labels(book, theirs.encode(), user="student")
    assert not book.labels.filter(user__username__in=("other", "student")).exists()

    client.force_login(reader)
    assert "Import labels" not in client.get(page).text
    assert {client.post(page + path).status_code for path in ("labels/", "cast/")} == {403}
    for name in ("characters.csv", "quotations.csv"):
        assert "Penhallow" in client.get(page + name).text
        assert "Secret" not in client.get(page + name).text
    archive = zipfile.ZipFile(io.BytesIO(client.get(page + "booknlp.zip").content))
    assert b"Secret" not in archive.read(f"{book.slug}.book")
    assert len(archive.namelist()) == 4


def test_an_annotator_imports_what_she_downloaded(client, book, annotator, curator):
    page = f"/books/{book.slug}/exchange/"
    first, second, third = (turn.span for turn in book.turns.all()[:3])
    label_speaker(book, first, "Theirs", user=curator)
    label_speaker(book, second, "Mine", user=annotator)
    assign(book, [annotator], user=curator, is_blind=True)
    label_speaker(book, third, "Secret", user=annotator)
    client.force_login(annotator)
    saved = client.get(page + "labels.csv").text

    shown = client.post(page + "labels/", {"file": upload(saved)}).text
    assert "Labels added: 0. Rows that were already said: 2." in shown

    edited = saved.replace(",Secret,", ",Edited,").replace(",Theirs,", ",Forged,")
    assert "Labels added: 1." in client.post(page + "labels/", {"file": upload(edited)}).text
    assert {label.value for label in book.labels.standing()} == {"Theirs", "Mine", "Edited"}
    assert {label.value for label in book.labels.public()} == {"Theirs", "Mine"}


def test_a_curator_carries_labels_over_and_adds_a_pdnc_novel(client, book, analysed, curator):
    turn = turn_saying(book, "still Saturday")
    label_speaker(book, turn.span, "<b>Gone", user=curator)
    new = analysed(book.text[: turn.start_char] + book.text[turn.end_char :])
    client.force_login(curator)
    page = f"/books/{new.slug}/exchange/"
    shown = client.post(page + "carry/", {"book": book.title}).text
    assert "Found no place: 1." in shown
    assert "&lt;b&gt;Gone" in shown
    assert "still Saturday" in client.get(f"{page}unplaced/{book.slug}.csv").text

    columns = "quoteByteSpans,speaker,addressees,quoteType,referringExpression\n"
    files = [
        upload('"Go," said Ada.', "novel_text.txt"),
        upload("Main Name,Aliases,Gender,Category\nAda,[],F,major", "character_info.csv"),
        upload(columns + '"[[1, 4]]",Ada,[],,nan', "quotation_info.csv"),
    ]
    assert "Open &lt;Gate" in client.post(page + "pdnc/", {"title": "<Gate", "files": files}).text
    assert "missing: novel_text.txt" in client.post(page + "pdnc/", {"title": "Gate"}).text
