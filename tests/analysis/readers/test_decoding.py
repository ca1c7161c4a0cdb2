import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.decoding import DecodeError, decode

TEXTS = [
    "é",
    "Zoë",
    "name,price\nRenée,£5\n",
    "“Où est le café?” she asked — twice…\n",
    "The road ran on and on.\n" * 2000 + "It ended at a café.\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_usual_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


ENGLISH = "The road ran on and on.\n" * 2000 + (
    "“I don’t care for the café,” said his fiancée — and she meant it.\n"
    "“It’s naïve of you,” he said, “but we’ll go to the Hôtel de Ville.”\n"
)
FRENCH = "« Où êtes-vous allée ? » demanda-t-il à sa mère, déjà fâchée d’être là.\n" * 3
POLISH = "Był późny wieczór, kiedy łódź przybiła do brzegu, a śnieg wciąż padał.\n" * 3
RUSSIAN = "Был поздний вечер, когда лодка пристала к берегу, и никто не сказал ни слова.\n"


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        (ENGLISH, "mac_roman cp1252 utf-16-le"),
        (FRENCH, "mac_roman cp1252 utf-16-be"),
        (POLISH, "cp1250 iso8859-2"),
        (RUSSIAN, "cp1251 koi8-r"),
        ("OTTO. It’s late.\n", "cp1252 utf-8"),
    ],
    ids=["English", "French", "Polish", "Russian", "like a font"],
)
def test_older_encodings(text, encodings):
    assert {decode(text.encode(encoding)) for encoding in encodings.split()} == {text}


@pytest.mark.parametrize(
    "data",
    [
        "It ended at a café.".encode("mac_roman"),
        "“Well,” she said.".encode("mac_roman"),
        FRENCH.encode() + "café".encode("cp1252"),
        ENGLISH.encode() + "café".encode("cp1252"),
        "Then Wałęsa came in.".encode("cp1250"),
    ],
    ids=["one accent", "two marks", "mixed French", "mixed English", "one Polish name"],
)
def test_an_encoding_that_cannot_be_told_is_refused(data):
    with pytest.raises(DecodeError, match="encoding is mixed or cannot be told"):
        decode(data)


def test_a_list_of_names_is_western():
    names = "Søren\nMüller\nÅsa\nNúñez\nJoão\nHélène\n"
    assert decode(names.encode("cp1252"), is_prose=False) == names


def test_line_ends_are_those_of_read_text():
    assert decode(b"a\r\nb\rc\n\x0cd\r\r\n") == "a\nb\nc\n\x0cd\n\n"


def test_a_stale_declaration_is_ignored():
    text = "Character set encoding: ISO-8859-1\n\nUn été à Nîmes.\n"
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "data", [b"Plain words\x00and more.", bytes(64), random.Random(0).randbytes(4000), b"\x01\x02"]
)
def test_binary_is_refused(data):
    with pytest.raises(DecodeError, match="binary"):
        decode(data)


@pytest.mark.parametrize("repeats", [1, 500])
@pytest.mark.parametrize(
    "line", ["\x97", "Wait\x97no.\n", "\x93Zoë\x94 \x85\n", "a\ue000b\ufffd\n"]
)
def test_valid_utf8_is_utf8_however_odd_it_looks(line, repeats):
    assert decode(line.encode() * repeats) == line * repeats


def test_a_script_with_c1_controls_is_what_read_text_gives(shared):
    path = shared / "data/formats/screenplay/Meet-John-Doe.txt"
    text = decode(path.read_bytes())
    assert "\x97" in text
    assert text == path.read_text(encoding="utf-8")


C1_CONTROLS = st.characters(min_codepoint=0x80, max_codepoint=0x9F)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs", "Co"]) | C1_CONTROLS))
def test_any_utf8_text_comes_back(text):
    assert decode(text.encode()) == text
