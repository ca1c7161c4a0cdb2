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
