import pytest

from analysis.errors import UserError
from annotations.models import Book
from narrdb.benchmarks import throughput


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.txt"
    path.write_text('"It is late," said Ada.\n\n"It is not," said Tom.\n\n' * 10)
    return path


def test_a_larger_corpus_is_reckoned_by_the_word(book):
    Book.objects.update(words=1000)
    book.runs.update(seconds=0)
    book.runs.filter(stage="encode").update(seconds=3)
    book.runs.filter(stage="speakers").update(seconds=1)

    metrics = throughput.measure_corpus()

    assert (metrics["books"], metrics["words_per_second"]) == (1, 250)
    assert metrics["encode_share"] == 0.75
    assert metrics["paper_hours"] == pytest.approx(2965 * 4 / 3600)
    assert metrics["gutenberg_hours"] == pytest.approx(4.5e9 / 250 / 3600)
    assert metrics["paper_gb"] == pytest.approx(2965 * metrics["bytes_per_book"] / 1e9)


def test_an_unfinished_corpus_is_not_reported(db, request, add_text):
    with pytest.raises(UserError, match="ingest some"):
        throughput.measure_corpus()
    request.getfixturevalue("book")
    add_text("It was a dark night, and the rain fell.")
    with pytest.raises(UserError, match="still being analysed"):
        throughput.measure_corpus()


def test_scaling_times_every_stage_and_leaves_no_book(book, page):
    metrics = throughput.measure_scaling(page)
    assert metrics["words"] == 100
    assert all(metrics[f"{run.stage}_ratio"] > 0 for run in book.runs.all())
    assert Book.objects.count() == 1


def test_the_baseline_embeds_and_parses_the_whole_text(tmp_path):
    from narrdb.benchmarks.notebook import time_notebook

    # Of six tokens each, in an encoding that a notebook would have to be told.
    (path := tmp_path / "rain.txt").write_text("It was a dark night.\n\n" * 30, "utf-16")
    seconds = time_notebook(path)
    assert (seconds["chunks"], seconds["tokens"]) == (2, 180)
    assert seconds["total_s"] == pytest.approx(seconds["embed_s"] + seconds["spacy_s"])


def test_the_analysis_is_set_against_a_script_and_leaves_no_book(book, page, tmp_path):
    script = tmp_path / "notebook.py"
    with pytest.raises(UserError, match="no baseline script"):
        throughput.measure_analysis(page, script)
    script.write_text("import os, sys; print('{\"total_s\": %d}' % os.path.getsize(sys.argv[1]))")

    metrics = throughput.measure_analysis(page, script)

    assert metrics["words"] == 100
    assert metrics["speedup"] == page.stat().st_size / metrics["total_s"]
    assert metrics.keys() >= {"encode_s", "rerun_s", "peak_memory_mb"}
    assert 0 < metrics["speakers_rerun_share"] < metrics["rerun_share"]
    assert list(Book.objects.all()) == [book]
