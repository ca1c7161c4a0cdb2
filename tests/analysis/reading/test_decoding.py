import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.reading.decoding import DecodeError, decode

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


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"])))
def test_any_utf8_text_comes_back(text):
    assert decode(text.encode()) == text
