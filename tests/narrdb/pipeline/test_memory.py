from itertools import count

from annotations.kinds.speaker import label_speaker
from annotations.models import Dynamics
from narrdb.pipeline import memory
from narrdb.pipeline.memory import forget_books, remembered
from tests.books import rerun


def test_a_value_holds_until_its_key_or_the_books_encoding_changes(book):
    compute = count().__next__
    assert [remembered(book, "n", key, compute) for key in "aaba"] == [0, 0, 1, 2]
    book.runs.filter(stage="encode").update(results=2)
    assert remembered(book, "n", "a", compute) == 3


def test_the_book_that_was_used_longest_ago_is_forgotten_first(add_text, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_WORDS", 5)
    a, b, c = (add_text(f"Book {name}", slug=name) for name in "abc")
    compute = count().__next__
    found = [remembered(book, "n", None, compute) for book in (a, b, a, c, a, b)]
    assert found == [0, 1, 0, 2, 0, 3]


def test_only_changed_voices_are_measured_again_with_the_same_result(analysed, curator):
    lines = {"Ann": "I love this happy garden", "Tom": "I hate this cold and cruel rain"}
    turns = (f'"{", ".join([line] * 20)}," said {name}.' for name, line in lines.items())
    book = analysed("\n\n".join(list(turns) * 6))

    def dynamics():
        rows = Dynamics.objects.order_by("pk")
        return list(rows.values_list("lexicon", "voice_kind", "speaker", "tokens", "metrics"))

    before = dynamics()
    label_speaker(book, book.turns.first().span, "Tom", user=curator)
    rerun(book)
    remembering = dynamics()
    assert remembering != before

    forget_books()
    book.runs.filter(stage="emotion").update(inputs={})
    rerun(book)
    assert dynamics() == remembering
