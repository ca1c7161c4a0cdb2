from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.document.spans import Span
from annotations.admin.excerpts import in_context, read_spans
from annotations.models import Quotation, Turn


def test_spans_read_as_python_slices_them(add_text):
    book = add_text("".join(f"Né {number} 🦉 owls.\n" for number in range(2000)), title="Owls")

    @settings(max_examples=40)
    @given(st.lists(st.tuples(st.integers(0, book.length), st.integers(0, 300)), max_size=6))
    def check(places):
        spans = sorted(Span(start, start + length) for start, length in places)
        assert read_spans(book, spans) == [book.text[start:end] for start, end in spans]

    check()


def test_a_turn_is_shown_in_its_own_paragraph(add_text):
    book = add_text("Rain fell.\n\n“Come,” said Ann, “in.”\n\nHe came.", title="Rain")
    turn = Turn.objects.create(book=book, position=0, start_char=13, end_char=34)
    for start, end in [(13, 18), (31, 34)]:
        Quotation.objects.create(book=book, turn=turn, start_char=start, end_char=end)

    (pieces,) = in_context(book, [turn], reach=100, own_paragraph=True)

    assert [piece.text for piece in pieces] == ["“", "Come,", "” said Ann, “", "in.", "”"]
    assert [piece.text for piece in pieces if piece.is_speech] == ["Come,", "in."]
