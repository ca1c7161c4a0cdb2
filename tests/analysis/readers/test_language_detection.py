import pytest

from analysis.readers.files import read_book
from analysis.readers.language_detection import language_code

ENGLISH = "The ferry crossed the river, and nobody on it said a word about the weather. " * 10
FRENCH = "Le bac traversait la rivière, et personne ne disait un mot du temps qu'il faisait. " * 10
GERMAN = "Die Fähre überquerte den Fluss, und niemand sagte ein Wort über das Wetter. " * 10
RUSSIAN = "Паром переплывал реку, и никто не говорил ни слова о погоде. " * 10


def read(text, **options):
    return read_book("book.txt", text.encode(), **options)


@pytest.mark.parametrize(
    ("declared", "code"),
    [
        ("English", "en"),
        ("en_GB", "en"),
        ("fre", "fr"),
        ("French, Latin", "fr"),
        ("mul", ""),
        ("?", ""),
    ],
)
def test_declared_languages_become_codes(declared, code):
    assert language_code(declared) == code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (ENGLISH, "en"),
        (FRENCH, "fr"),
        (RUSSIAN, "ru"),
        (FRENCH + ENGLISH * 9, "en"),  # a foreign preface is outvoted
        ("Il pleut.", "en"),  # too short to judge
        (" ".join(f"w{n}" for n in range(900)), "en"),  # in no language
        ("Language: French\n\nIl pleut.", "fr"),
    ],
    ids=range(7),
)
def test_the_language_is_detected(text, code):
    document = read(text)
    assert (document.language, document.warnings) == (code, ())


def test_the_text_outweighs_the_file_and_the_user_outweighs_both():
    text = f"Language: English\n\n{FRENCH}"
    assert read(text).language == "fr"
    assert "reads as “fr”" in read(text).warnings[0]
    chosen = read(text, language="German")
    assert (chosen.language, chosen.warnings) == ("de", ())


@pytest.mark.parametrize(
    "data",
    [
        (FRENCH + GERMAN).encode(),
        ("ἡ ναῦς διέβη τὸν ποταμόν, καὶ οὐδεὶς οὐδὲν εἶπεν περὶ τοῦ χειμῶνος. " * 10).encode(),
        RUSSIAN.encode("cp1251").decode("cp1252").encode(),
    ],
    ids=["two languages", "ancient Greek", "misconverted"],
)
def test_an_unclear_language_is_never_taken_for_english(data):
    document = read_book("book.txt", data)
    assert document.language != "en"
    assert "does not read as English" in document.warnings[0]
