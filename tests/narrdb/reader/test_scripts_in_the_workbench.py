import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.document.spans import Span
from analysis.readers.document import PLAY, Document, Role, Script, Speech
from annotations.actions.books import add_book
from annotations.actions.team import assign
from tests.books import rerun, who

TEXT = "ANN. Who is there?\n\nTOM. Only me.\n\nANN. Then come in.\n"
LINES = {"Who is there?": "Ann", "Only me.": "Tom", "Then come in.": "Ann"}
PAGES = (
    *("", "read/?mentions=1", "review/", "review/?queue=sample", "characters/", "team/"),
    *("team/disputes/", "history/", "exchange/", "exchange/labels.csv"),
)


def play(language):
    speeches = tuple(
        Speech(name, (Span(TEXT.index(words), TEXT.index(words) + len(words)),))
        for words, name in LINES.items()
    )
    script = Script((Role("Ann"), Role("Tom")), speeches)
    document = Document(TEXT, Span(0, len(TEXT)), (), "A Play", "", language, (), PLAY, script)
    return rerun(add_book(document).book)


@pytest.mark.parametrize("language", ["en", "fi"])
def test_a_script_is_no_guess_and_needs_no_models(client, annotator, curator, language):
    book = play(language)
    home, first = f"/books/{book.slug}/", book.turns.first()
    assert book.has_models == (language == "en")
    client.force_login(annotator)

    def card(queue):
        return client.get(f"{home}review/card/?queue={queue}").json()["card"]

    for is_blind in (False, True):
        assign(book, [annotator], user=curator, is_blind=is_blind)
        assert client.get(home + "read/").text.count("From the script") == len(LINES)
        voices = [row["voice"] for row in card("order")["rows"] if "voice" in row]
        assert [(one["name"], one["standing"]) for one in voices] == [
            (name, "script") for name in LINES.values()
        ]
        assert card("useful") is card("sample") is None

    client.force_login(curator)
    sheet = f"kind,start_char,end_char,value\nspeaker,{first.start_char},{first.end_char},Tom"
    upload = {"file": SimpleUploadedFile("labels.csv", sheet.encode())}
    assert "Labels added: 1." in client.post(home + "exchange/labels/", upload).text
    assert rerun(book).turns.first().spoken_by == "Tom"
    for path in (*PAGES, f"characters/{who(book, 'Tom').pk}/"):
        page = client.get(home + path)
        assert page.status_code == 200, path
        for words in ("narrdb rerun", "Waiting for a worker", "How good is this book"):
            assert words not in page.text, path
    assert ("booknlp.zip" in client.get(home + "exchange/").text) == book.has_models
    archive = client.get(home + "exchange/booknlp.zip").content
    assert archive.startswith(b"PK" if book.has_models else b"BookNLP's files need")
