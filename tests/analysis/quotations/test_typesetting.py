import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.evaluation.quotations import with_curly_single_marks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Don\'t," said she--"go."', "‘Don’t,’ said she--‘go.’"),
        ("\"He cried, 'I can't!' and fell.\"", "‘He cried, “I can’t!” and fell.’"),
        ("\"'Tis the boys' boat.\"", "‘’Tis the boys’ boat.’"),
        ('"One.\n\n"Two."', "‘One.\n\n‘Two.’"),
        ("“Say ‘when’.”", "‘Say “when”.’"),
    ],
)
def test_marks_are_swapped(text, expected):
    assert with_curly_single_marks(text) == expected


@settings(derandomize=True, deadline=None)
@given(st.text("\"'“”‘’ab ,\n"))
def test_nothing_but_marks_changes(text):
    blank = str.maketrans(dict.fromkeys("\"'“”‘’", "#"))
    retypeset = with_curly_single_marks(text)
    assert retypeset.translate(blank) == text.translate(blank)
    assert not {'"', "'"} & set(retypeset)
