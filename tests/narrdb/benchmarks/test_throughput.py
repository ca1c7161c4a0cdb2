import pytest

from analysis.errors import UserError
from annotations.models import Book
from narrdb.benchmarks import throughput
from narrdb.sample import STORY


def test_a_larger_corpus_is_reckoned_by_the_word(book):
    Book.objects.update(words=1000)
    book.runs.update(seconds=0)
    book.runs.filter(stage="encode").update(seconds=3)
    book.runs.filter(stage="speakers").update(seconds=1)

    figures = throughput.measure_corpus()

    assert (figures["books"], figures["words_per_second"]) == (1, 250)
    assert figures["encode_share"] == 0.75
    assert figures["paper_hours"] == pytest.approx(2965 * 4 / 3600)
    assert figures["gutenberg_hours"] == pytest.approx(4.5e9 / 250 / 3600)
    assert figures["paper_gb"] == pytest.approx(2965 * figures["bytes_per_book"] / 1e9)


def test_an_unfinished_corpus_is_not_reported(db, request, add_text):
    with pytest.raises(UserError, match="ingest some"):
        throughput.measure_corpus()
    request.getfixturevalue("book")
    add_text("It was a dark night, and the rain fell.")
    with pytest.raises(UserError, match="still being analysed"):
        throughput.measure_corpus()


def test_scaling_times_every_stage_and_leaves_no_book(book):
    figures = throughput.measure_scaling(STORY)
    assert figures["words"] == book.words
    assert all(figures[f"{run.stage}_ratio"] > 0 for run in book.runs.all())
    assert Book.objects.count() == 1
