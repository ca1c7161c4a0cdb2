import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.document.spans import Span, overlapping, paragraphs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One\ntwo.\n\nThree.", ["One\ntwo.", "Three."]),  # hard-wrapped
        ("One.\n \t\n\nTwo.\n", ["One.", "Two."]),  # a blank line may hold spaces
        ("  One\ntwo.\n  Three\nfour.", ["One\ntwo.", "Three\nfour."]),  # indents only
        (f"{'a' * 200}\n{'b' * 200}", ["a" * 200, "b" * 200]),  # a paragraph a line
        (" \n", []),
    ],
)
def test_paragraphs(text, expected):
    assert [text[a:b] for a, b in paragraphs(text, Span(0, len(text)))] == expected


@given(st.text("ab \n\t😀"))
def test_paragraphs_lose_only_white_space(text):
    kept = "".join(text[a:b] for a, b in paragraphs(text, Span(0, len(text))))
    assert "".join(kept.split()) == "".join(text.split())


@given(st.sets(st.integers(0, 60)), st.integers(0, 60), st.integers(1, 30))
def test_overlapping_agrees_with_a_scan(cuts, start, length):
    ordered = sorted(cuts)
    spans = [Span(a, b) for a, b in zip(ordered[::2], ordered[1::2], strict=False)]
    target = Span(start, start + length)
    assert list(overlapping(spans, target)) == [i for i, s in enumerate(spans) if s.overlap(target)]
